# Builds the C library with cargo, and installs it with a CMake package and a pkg-config file.
cmake_minimum_required(VERSION 3.20)

set(workspace "${CMAKE_CURRENT_SOURCE_DIR}/../..")
file(STRINGS "${workspace}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(afterswing VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    message(FATAL_ERROR "This package is for ELF systems, such as Linux. Elsewhere, link what cargo builds.")
endif()

set(AFTERSWING_BUILT "" CACHE PATH "A folder in which cargo has built the libraries already")
set(built "${AFTERSWING_BUILT}")
if(NOT AFTERSWING_BUILT)
    set(built "${CMAKE_CURRENT_BINARY_DIR}/cargo/release")
    add_custom_target(cargo ALL
        COMMAND cargo build --release --locked -p afterswing-c --target-dir "${CMAKE_CURRENT_BINARY_DIR}/cargo"
        BYPRODUCTS "${built}/libafterswing_c.a" "${built}/libafterswing_c.so"
        WORKING_DIRECTORY "${workspace}"
        USES_TERMINAL VERBATIM)
endif()

# Cargo's archive exports SQLite, ufbx and Rust's runtime, which clash with a program's own copies.
# Once its objects are linked into one, all but the header's functions can be made local.
set(header "${CMAKE_CURRENT_SOURCE_DIR}/include/afterswing.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
string(REGEX MATCHALL "afterswing_[a-z_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "\\(" "")
list(TRANSFORM functions PREPEND "--require-defined=" OUTPUT_VARIABLE needed)
list(TRANSFORM functions PREPEND "--keep-global-symbol=" OUTPUT_VARIABLE kept)
add_custom_command(OUTPUT libafterswing_c.a
    COMMAND "${CMAKE_LINKER}" --relocatable --force-group-allocation --gc-sections --strip-debug ${needed}
        "${built}/libafterswing_c.a" -o afterswing.o
    COMMAND "${CMAKE_OBJCOPY}" --remove-section=.llvmbc --remove-section=.llvmcmd ${kept} afterswing.o
    COMMAND "${CMAKE_AR}" rcs libafterswing_c.a afterswing.o
    DEPENDS "${built}/libafterswing_c.a"
    COMMENT "Hiding the static library's other symbols"
    VERBATIM)
add_custom_target(static ALL DEPENDS libafterswing_c.a)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/afterswing")
configure_package_config_file(package/afterswing-config.cmake.in afterswing-config.cmake
    INSTALL_DESTINATION "${package}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(afterswing-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH includes_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(package/afterswing.pc.in afterswing.pc @ONLY)

set(made "${CMAKE_CURRENT_BINARY_DIR}")
install(FILES "${header}" TYPE INCLUDE)
install(FILES "${made}/libafterswing_c.a" "${built}/libafterswing_c.so" TYPE LIB)
install(FILES "${made}/afterswing-config.cmake" "${made}/afterswing-config-version.cmake" DESTINATION "${package}")
install(FILES "${made}/afterswing.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${workspace}/LICENSE-APACHE" "${workspace}/LICENSE-MIT" TYPE DOC)
