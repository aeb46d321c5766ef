// A C++ server with its own SQLite and ufbx, whose crowds share one pool and step side by side.
//
// Usage: server FILE.fbx
#undef NDEBUG
#include <afterswing.h>

#include <cassert>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <thread>
#include <vector>

// These stand for the program's own copies. The library must neither clash with them nor call them.
extern "C" void sqlite3_open_v2() { std::abort(); }
extern "C" void ufbx_load_memory() { std::abort(); }

static void check(AfterswingStatus status) { assert(status == AFTERSWING_STATUS_OK); }

static long count_threads() {
    std::filesystem::directory_iterator threads("/proc/self/task");
    return std::distance(begin(threads), end(threads));
}

int main(int argc, char **argv) {
    assert(argc == 2);
    AfterswingCrowdOptions options = {};
    options.capacity = 300;
    options.files = argv + 1;
    options.file_count = 1;

    AfterswingPool *pool;
    check(afterswing_pool_new(3, &pool));
    std::vector<AfterswingCrowd *> crowds(4);
    for (auto &crowd : crowds) {
        check(afterswing_crowd_new_in_pool(&options, pool, &crowd));
        check(afterswing_crowd_populate(crowd, 0));
    }
    afterswing_pool_free(pool);
    assert(count_threads() == 1 + 3);

    std::vector<std::thread> zones;
    for (auto crowd : crowds) {
        zones.emplace_back([crowd] {
            for (int step = 0; step < 20; step++) check(afterswing_crowd_step(crowd));
        });
    }
    for (auto &zone : zones) zone.join();

    AfterswingFrame first, last;
    check(afterswing_crowd_frame(crowds.front(), &first));
    check(afterswing_crowd_frame(crowds.back(), &last));
    assert(first.step == 19);
    assert(std::memcmp(first.poses, last.poses, first.capacity * first.joints * sizeof *first.poses) == 0);
    for (auto crowd : crowds) afterswing_crowd_free(crowd);
}
