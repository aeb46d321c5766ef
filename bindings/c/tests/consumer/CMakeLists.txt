cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES CXX)

find_package(afterswing 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(with_shared server.cpp)
target_link_libraries(with_shared afterswing::afterswing Threads::Threads)

add_executable(with_static server.cpp)
target_link_libraries(with_static afterswing::static Threads::Threads)
