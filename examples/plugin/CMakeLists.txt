# A project of your own that builds a module for `runner --plugin`.
cmake_minimum_required(VERSION 3.22)
project(my_kernels LANGUAGES CXX)

set(BACKEND cpu CACHE STRING "hip, cuda or cpu")
if(GEMMLAB_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(gemmlab GIT_REPOSITORY ${GEMMLAB_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(gemmlab)
else()
  find_package(gemmlab REQUIRED)
endif()

gemmlab_add_plugin(my_kernels BACKEND ${BACKEND} SOURCES ../variant_template.hip)
