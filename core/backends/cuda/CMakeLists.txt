if(NOT GEMMLAB_CUDA_ARCHS)
  gemmlab_leave_out(cuda "${GEMMLAB_NO_CUDA}")
  return()
endif()

find_package(CUDAToolkit REQUIRED)
set(blas "")
if(TARGET CUDA::cublas)
  set(blas CUDA::cublas CUDA::cublasLt)
  set(link_blas -lcublas -lcublasLt)
endif()

# The runtime is shared, so that a launch error in a user's module reaches the backend.
gemmlab_add_module(cuda LANGUAGE CUDA SOURCES ../gpu/gpu_backend.hip ../matrix_check.hip nvml.cpp platform.cpp
  ARCHS ${GEMMLAB_CUDA_ARCHS} BLAS ${blas} BLAS_NAME cuBLAS COMPAT cuda
  OPTIONS ${GEMMLAB_CUDA_TARGET_FLAGS} -lineinfo --expt-relaxed-constexpr
  RECIPE -Xcompiler=-fPIC,-fvisibility=hidden,-gdwarf-4,-g1 -cudart=shared -x cu RECIPE_LINK ${link_blas})
string(REPLACE ";" "," host_warnings "${GEMMLAB_WARNINGS}")
target_compile_options(gemmlab_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_warnings}>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${GEMMLAB_WERROR}>>:-Werror=all-warnings>")
find_path(GEMMLAB_NVML_HEADERS nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
  PATH_SUFFIXES targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
if(GEMMLAB_NVML_HEADERS)
  target_include_directories(gemmlab_cuda SYSTEM PRIVATE ${GEMMLAB_NVML_HEADERS})
else()
  message(STATUS "gemmlab: no clock or energy on NVIDIA GPUs: nvml.h (package cuda-nvml-dev) was not found")
endif()
target_link_libraries(gemmlab_cuda PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
