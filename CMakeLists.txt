cmake_minimum_required(VERSION 3.25)
project(Tacet VERSION 0.1.0 LANGUAGES C CXX
    DESCRIPTION "Train sensor networks that stay silent, and export their firmware")

option(TACET_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(TACET_UNITY_BUILD "Compile each layer as one file" ON)
option(TACET_BUILD_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)

find_package(Threads REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Network Widgets Svg PrintSupport)
find_package(fmt REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
# Approximate square roots and the sizes of caches differ between makers of processors, and would change results.
target_compile_definitions(Eigen3::Eigen INTERFACE EIGEN_FAST_MATH=0 EIGEN_NO_CPUID)

foreach(layer support device data gating federated stream energy firmware experiment fleet)
    add_subdirectory(core/${layer})
endforeach()
add_subdirectory(ui)
add_subdirectory(app)
include(cmake/Packaging.cmake)

if(TACET_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
