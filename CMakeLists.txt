cmake_minimum_required(VERSION 3.22)
project(gemmlab VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "A workbench for matrix-multiply kernels")

set(GEMMLAB_ARCH "" CACHE STRING
  "GPU targets, such as gfx90a or sm_80. Empty: gfx942, and the NVIDIA card found or sm_90")
set(GEMMLAB_BACKENDS "hip;cuda;opencl;cpu" CACHE STRING "The backends to build where their tools are found")
set(GEMMLAB_SOURCES "" CACHE PATH "A folder with the sources of missing libraries, for use offline")
option(GEMMLAB_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GEMMLAB_WERROR "Treat warnings as errors" OFF)
option(GEMMLAB_JOIN_KERNELS "Compile the kernels for a GPU as two large units, which is quicker from scratch" OFF)
option(GEMMLAB_SANITIZE "Build with ASan and UBSan, for the target gemmlab_core_tests" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "gemmlab needs g++ 12 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Try `module load gcc`, or set CXX, and then `make clean`.")
endif()

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON) # so that static libraries build side by side
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

# The runner finds its modules by this path from its own, so the tree can move.
set(GEMMLAB_MODULE_DIR ${PROJECT_BINARY_DIR}/lib/gemmlab)
set(GEMMLAB_WARNINGS -Wall -Wextra -Wshadow)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND GEMMLAB_WARNINGS -Wno-restrict) # GCC 12 warns about its own std::string
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  list(APPEND GEMMLAB_WARNINGS -Wno-deprecated-declarations) # of those inside GCC 12's library
endif()
if(GEMMLAB_WERROR)
  list(APPEND GEMMLAB_WARNINGS -Werror)
endif()

if(GEMMLAB_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(Dependencies)
include(Toolchains)
include(SourceFacts)
include(GeneratedHeaders)
include(Modules)
include(HostCode)

add_subdirectory(core)
add_subdirectory(runner)
add_subdirectory(blas)
include(Selection)
include(Install)
if(GEMMLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
