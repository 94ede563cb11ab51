set(GEMMLAB_WERROR ON CACHE BOOL "")

# Nothing is timed in CI, so the host's part of GPU files is not optimised. The kernels still are.
set(CMAKE_HIP_FLAGS_RELEASE "-O3 -Xarch_host -O0 -DNDEBUG" CACHE STRING "")
set(CMAKE_CUDA_FLAGS_RELEASE "-DNDEBUG" CACHE STRING "")
