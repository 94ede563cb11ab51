if(NOT GEMMLAB_CUDA_ARCHS)
  gemmlab_leave_out(cuda "nvcc 12 or later was not found; try `module load cuda`, then `make clean && make`")
  return()
endif()

find_package(CUDAToolkit REQUIRED)
set(blas "")
if(TARGET CUDA::cublas)
  set(blas CUDA::cublas)
  set(link_blas -lcublas)
endif()

set(targets "")
foreach(arch IN LISTS GEMMLAB_CUDA_ARCHS)
  string(REPLACE sm_ "" number ${arch})
  string(REGEX REPLACE "^90$" 90a number ${number}) # Hopper's own instructions need the suffix
  list(APPEND targets -gencode=arch=compute_${number},code=sm_${number})
endforeach()

# The runtime is shared, so that a launch error in a user's module reaches the backend.
gemmlab_add_module(cuda LANGUAGE CUDA SOURCES ../gpu/gpu_backend.hip ../matrix_check.hip platform.cpp
  ARCHS ${GEMMLAB_CUDA_ARCHS} BLAS ${blas} BLAS_NAME cuBLAS COMPAT cuda
  OPTIONS ${targets} -lineinfo --expt-relaxed-constexpr
  RECIPE -Xcompiler=-fPIC,-fvisibility=hidden,-gdwarf-4,-g1 -cudart=shared -x cu RECIPE_LINK ${link_blas})
string(REPLACE ";" "," host_warnings "${GEMMLAB_WARNINGS}")
target_compile_options(gemmlab_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_warnings}>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${GEMMLAB_WERROR}>>:-Werror=all-warnings>")
target_link_libraries(gemmlab_cuda PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
