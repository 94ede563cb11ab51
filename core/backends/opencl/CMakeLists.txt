find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  gemmlab_leave_out(opencl "OpenCL's headers and loader were not found (Debian: ocl-icd-opencl-dev)")
  return()
endif()

# Shared, because a user's module works in the same context as the shipped one.
add_library(gemmlab_opencl_runtime SHARED context.cpp kernel.cpp memory.cpp)
set_target_properties(gemmlab_opencl_runtime PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${GEMMLAB_MODULE_DIR} CXX_VISIBILITY_PRESET hidden)
target_compile_options(gemmlab_opencl_runtime PRIVATE ${GEMMLAB_WARNINGS} -O1)
target_link_libraries(gemmlab_opencl_runtime PUBLIC OpenCL::OpenCL gemmlab_backend_headers)

# The host code only queues work, so it gains nothing from a slower build.
gemmlab_add_module(opencl LANGUAGE CXX SOURCES opencl_backend.cpp OPTIONS -O1
  PRECOMPILED <gemmlab/module.hpp>
  RECIPE -fPIC -fvisibility=hidden -idirafter${OpenCL_INCLUDE_DIR} -x c++
  RECIPE_LINK -L{modules} -lgemmlab_opencl_runtime -Wl,${OpenCL_LIBRARY})
target_compile_options(gemmlab_opencl PRIVATE ${GEMMLAB_WARNINGS})
target_link_libraries(gemmlab_opencl PRIVATE gemmlab_opencl_runtime Threads::Threads)
