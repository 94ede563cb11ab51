# Three small libraries for programs, and for each platform a module with the kernels. A module
# links the very object files that the runner's module has.

# These libraries enter other people's processes, which may bring another C++ library.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++ -static-libgcc)
check_cxx_source_compiles("#include <string>\nint main() { return std::stoi(\"0\"); }" GEMMLAB_HAS_STATIC_CXX)
set(own_cxx_library "$<$<BOOL:${GEMMLAB_HAS_STATIC_CXX}>:${CMAKE_REQUIRED_LINK_OPTIONS}>")

add_library(gemmlab_lasting_statics OBJECT lasting_statics.cpp)
add_library(gemmlab_blas_common OBJECT)
gemmlab_add_host_sources(gemmlab_blas_common SOURCES backend.cpp environment.cpp)
target_include_directories(gemmlab_blas_common PUBLIC . ../core/include)
target_link_libraries(gemmlab_blas_common PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

function(gemmlab_add_front target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;EXPORTS")
  add_library(${target} SHARED)
  gemmlab_add_host_sources(${target} SOURCES ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_link_libraries(${target} PRIVATE gemmlab_blas_common gemmlab_lasting_statics ${own_cxx_library})
  gemmlab_export_only(${target} ${arg_EXPORTS})
  install(TARGETS ${target} DESTINATION lib OPTIONAL) # `make run` does not build it
  set_property(GLOBAL APPEND PROPERTY GEMMLAB_BLAS_TARGETS ${target})
endfunction()

gemmlab_add_front(gemmlab_blas SOURCES library.cpp ../core/backends/traits.cpp EXPORTS gemmlab_*)
target_include_directories(gemmlab_blas PUBLIC include)
target_link_libraries(gemmlab_blas PRIVATE gemmlab_backend_headers)
add_library(gemmlab::blas ALIAS gemmlab_blas)
gemmlab_add_front(gemmlab_host_blas SOURCES host/standard_names.cpp EXPORTS ?gemm_ cblas_?gemm)
add_library(gemmlab::host_blas ALIAS gemmlab_host_blas)
file(GLOB sources CONFIGURE_DEPENDS preload/*.cpp)
gemmlab_add_front(gemmlab_preload SOURCES ${sources} EXPORTS cublas* cudaMemGetInfo rocblas_*)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/gemmlab_blas.h ${PROJECT_BINARY_DIR}/include/gemmlab_blas.h SYMBOLIC)
configure_file(gemmlab.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/gemmlab.pc @ONLY)
install(FILES include/gemmlab_blas.h DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/gemmlab.pc DESTINATION lib/pkgconfig)

# The module blas_NAME.so, of SOURCE and of the variants that match KERNELS in the runner's module
# for BACKEND. It is compiled as that one is.
function(gemmlab_add_blas_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BACKEND;LANGUAGE;SOURCE;KERNELS" "LIBRARIES")
  set(target gemmlab_blas_${name})
  set(model gemmlab_${arg_BACKEND})
  set(blas ${PROJECT_SOURCE_DIR}/blas)
  # A file has one language in a folder, so each module includes it from a file of its own.
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/blas_${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "#include \"${blas}/${arg_SOURCE}\"\n")
  set_source_files_properties(${unit} PROPERTIES LANGUAGE ${arg_LANGUAGE})
  add_library(${target} MODULE ${unit} "$<FILTER:$<TARGET_OBJECTS:${model}>,INCLUDE,/(variants/gemm/(${arg_KERNELS})|blas_kernels)[.]>")
  add_dependencies(${target} ${model})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME blas_${name} UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${GEMMLAB_MODULE_DIR} INSTALL_RPATH_USE_LINK_PATH ON
    ${arg_LANGUAGE}_STANDARD 20 ${arg_LANGUAGE}_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static)
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:${model},COMPILE_OPTIONS>)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:${model},COMPILE_DEFINITIONS>)
  target_include_directories(${target} PRIVATE ${blas} $<TARGET_PROPERTY:${model},INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE gemmlab_lasting_statics Threads::Threads ${arg_LIBRARIES})
  gemmlab_export_only(${target} gemmlab_blas_module)
endfunction()

set(on_gpu SOURCE gpu/backend.hip KERNELS ${GEMMLAB_BLAS_KERNELS})
foreach(backend cuda hip cpu)
  if(NOT TARGET gemmlab_${backend})
    file(REMOVE ${GEMMLAB_MODULE_DIR}/blas_${backend}.so)
    continue()
  elseif(backend STREQUAL cuda)
    # With a runtime of its own, it neither replaces the program's nor reads that one's errors.
    add_library(gemmlab_cuda_kernels OBJECT gpu/platform/cuda_kernels.cpp)
    target_link_options(gemmlab_cuda_kernels INTERFACE LINKER:--wrap=__cudaRegisterFunction)
    gemmlab_add_blas_module(cuda BACKEND cuda LANGUAGE CUDA ${on_gpu} LIBRARIES gemmlab_cuda_kernels ${own_cxx_library})
  elseif(backend STREQUAL hip)
    gemmlab_add_blas_module(hip BACKEND hip LANGUAGE HIP ${on_gpu})
  else()
    gemmlab_add_blas_module(cpu BACKEND cpu LANGUAGE CXX SOURCE host/backend.cpp KERNELS host/host_simd
      LIBRARIES ${own_cxx_library})
  endif()
  install(TARGETS gemmlab_blas_${backend} DESTINATION lib/gemmlab OPTIONAL)
  set_property(GLOBAL APPEND PROPERTY GEMMLAB_BLAS_TARGETS gemmlab_blas_${backend})
  add_dependencies(gemmlab_blas gemmlab_blas_${backend}) # for a project that links only that
endforeach()
