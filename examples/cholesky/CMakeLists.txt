# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_GEMMLAB_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(cholesky LANGUAGES CXX)

find_package(gemmlab REQUIRED)
find_package(CUDAToolkit REQUIRED)
add_executable(cholesky cholesky.cpp)
target_compile_features(cholesky PRIVATE cxx_std_17)
target_link_libraries(cholesky PRIVATE gemmlab::blas CUDA::cudart CUDA::cublas CUDA::cusolver)
