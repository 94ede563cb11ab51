set(GEMMLAB_WERROR ON CACHE BOOL "")

# CI has no GPU, so these modules only show that the code compiles. It is fully optimised for
# gfx942. The tests of machine code compile their own, with the usual flags. gfx90a is named here
# and not in ARCH, or each of those tests would compile for it too.
set(CMAKE_HIP_FLAGS_RELEASE "-O3 -Xarch_host -O0 --offload-arch=gfx90a -Xarch_gfx90a -O0 -DNDEBUG" CACHE STRING "")
execute_process(COMMAND nvcc --help OUTPUT_VARIABLE options_of_nvcc ERROR_QUIET)
if(options_of_nvcc MATCHES "--Ofast-compile")
  set(CMAKE_CUDA_FLAGS_RELEASE "--Ofast-compile=max -DNDEBUG" CACHE STRING "")
endif()
