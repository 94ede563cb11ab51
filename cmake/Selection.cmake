# The targets behind `make` and `make run`.
get_property(modules GLOBAL PROPERTY GEMMLAB_MODULES)
add_custom_target(gemmlab_everything)
get_property(libraries GLOBAL PROPERTY GEMMLAB_BLAS_TARGETS)
add_dependencies(gemmlab_everything runner ${modules} ${libraries})

# `make run` needs the CPU's module and those of the GPUs that are here. A GPU that HIP and CUDA do
# not serve can be reached only through OpenCL.
set(needed gemmlab_cpu)
if(EXISTS /dev/kfd AND TARGET gemmlab_hip)
  list(APPEND needed gemmlab_hip)
endif()
if((EXISTS /dev/nvidiactl OR GEMMLAB_NVIDIA_CARDS) AND TARGET gemmlab_cuda)
  list(APPEND needed gemmlab_cuda)
endif()
if(needed STREQUAL gemmlab_cpu AND EXISTS /dev/dri)
  list(APPEND needed gemmlab_opencl)
endif()

add_custom_target(gemmlab_for_this_machine)
add_dependencies(gemmlab_for_this_machine runner)
foreach(module IN LISTS modules)
  if(module IN_LIST needed)
    add_dependencies(gemmlab_for_this_machine ${module})
    continue()
  endif()
  # A module that is left behind by an edit must not go on running the old code.
  get_target_property(backend ${module} OUTPUT_NAME)
  get_target_property(inputs ${module} GEMMLAB_INPUTS)
  add_custom_command(TARGET gemmlab_for_this_machine POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DMODULE=${GEMMLAB_MODULE_DIR}/${backend}.so "-DINPUTS=${inputs}"
      -P ${CMAKE_CURRENT_LIST_DIR}/RemoveIfStale.cmake)
endforeach()
