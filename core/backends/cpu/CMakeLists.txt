gemmlab_find_fibers()
if(NOT TARGET Boost::context)
  gemmlab_leave_out(cpu "Boost.Context was not found (Debian: libboost-context-dev)")
  return()
endif()

# Shared, because a user's module runs on the same scheduler as the shipped one.
add_library(gemmlab_cpu_runtime SHARED)
file(GLOB assembly CONFIGURE_DEPENDS assembly/*.cpp)
gemmlab_add_host_sources(gemmlab_cpu_runtime HOT SOURCES
  ${assembly} async_copies.cpp fenced_heap.cpp functions.cpp gates.cpp grid.cpp kernel_symbol.cpp last_error.cpp
  launch_limits.cpp memory.cpp scheduler.cpp shared_window.cpp streams.cpp symbol_table.cpp team.cpp
  ${PROJECT_SOURCE_DIR}/core/include/gemmlab/plain/add.cpp
  watch/array.cpp watch/block_watch.cpp watch/convergence.cpp watch/findings.cpp
  watch/hooks.cpp watch/order.cpp watch/races.cpp watch/request_cost.cpp watch/watch.cpp watch/watched_module.cpp)
set_target_properties(gemmlab_cpu_runtime PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${GEMMLAB_MODULE_DIR} CXX_VISIBILITY_PRESET hidden)
target_include_directories(gemmlab_cpu_runtime
  PUBLIC ${PROJECT_SOURCE_DIR}/core/include/gemmlab/compat/cpu)
target_link_libraries(gemmlab_cpu_runtime PUBLIC gemmlab_backend_headers
  PRIVATE gemmlab_machine Boost::context Threads::Threads ${CMAKE_DL_LIBS})

find_library(GEMMLAB_OPENBLAS openblas)
find_path(GEMMLAB_OPENBLAS_HEADERS openblas_config.h PATH_SUFFIXES openblas)
set(blas "")
if(GEMMLAB_OPENBLAS AND GEMMLAB_OPENBLAS_HEADERS)
  add_library(gemmlab_openblas INTERFACE)
  target_include_directories(gemmlab_openblas SYSTEM INTERFACE ${GEMMLAB_OPENBLAS_HEADERS})
  target_link_libraries(gemmlab_openblas INTERFACE ${GEMMLAB_OPENBLAS})
  set(blas gemmlab_openblas)
endif()

find_library(GEMMLAB_XSMM xsmm)
find_library(GEMMLAB_XSMM_NO_BLAS xsmmnoblas)
find_path(GEMMLAB_XSMM_HEADERS libxsmm.h)
set(xsmm "")
if(GEMMLAB_XSMM AND GEMMLAB_XSMM_HEADERS AND (blas OR GEMMLAB_XSMM_NO_BLAS))
  add_library(gemmlab_xsmm INTERFACE)
  target_include_directories(gemmlab_xsmm SYSTEM INTERFACE ${GEMMLAB_XSMM_HEADERS})
  # It refers to a BLAS, for shapes that it has no kernel for.
  target_link_libraries(gemmlab_xsmm INTERFACE ${GEMMLAB_XSMM}
    $<IF:$<BOOL:${blas}>,${blas},${GEMMLAB_XSMM_NO_BLAS}> Threads::Threads ${CMAKE_DL_LIBS})
  set(xsmm gemmlab_xsmm)
endif()

# AMD's GPUs allow a misaligned vector, and x86's usual moves do not.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-Wa,-muse-unaligned-vector-move GEMMLAB_HAS_UNALIGNED_MOVES)
set(unaligned_moves "")
if(GEMMLAB_HAS_UNALIGNED_MOVES)
  set(unaligned_moves -Wa,-muse-unaligned-vector-move)
endif()

# Kernels pun types for wide loads and let integers wrap, as GPU compilers allow.
# Line tables let a crash name its line. With DWARF 5, addr2line 2.40 names the wrong file.
set(options -fno-strict-aliasing -fwrapv -Wno-unknown-pragmas)
set(on_demand ${unaligned_moves} -fPIC -fvisibility=hidden -gdwarf-4 -g1)
gemmlab_add_module(cpu LANGUAGE CXX SOURCES cpu_backend.cpp ../matrix_check.hip
  BLAS ${blas} BLAS_NAME OpenBLAS XSMM ${xsmm} COMPAT cpu cuda_names
  PRECOMPILED <gemmlab/compiled.hpp> <gemmlab/limits.hpp> <gemmlab/operands.hpp> <gemmlab/runtime.hpp>
  OPTIONS ${options} RECIPE ${on_demand} -x c++
  RECIPE_LINK -L{modules} -lgemmlab_cpu_runtime)
# The loop that measures the peak rate needs these options. g++ can crash on a header that was
# precompiled with other options.
set_source_files_properties(cpu_backend.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast" SKIP_PRECOMPILE_HEADERS ON)
target_compile_options(gemmlab_cpu BEFORE PRIVATE ${GEMMLAB_WARNINGS})
target_link_libraries(gemmlab_cpu PRIVATE gemmlab_cpu_runtime gemmlab_machine)

# These flags make the code call the hooks in watch/hooks.cpp. The optimiser only keeps variables in
# registers, so every memory access in the source remains, with its width. g++ has no hook for a
# struct that is passed by value, so small functions are inlined, which makes that a plain copy.
set(flags_watched -DGEMMLAB_WATCHED_ -fsanitize=thread,alignment --param=tsan-distinguish-volatile=1
  -Og -fno-tree-dce -fno-tree-dse -fno-tree-fre -finline-small-functions --param=early-inlining-insns=60 -w)
list(JOIN flags_watched "\n" lines)
file(CONFIGURE OUTPUT ${GEMMLAB_MODULE_DIR}/cpu.watching CONTENT "${lines}\n")

# g++ takes the file in this folder that was made with its flags.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(header ${PROJECT_SOURCE_DIR}/core/include/gemmlab/compat/cpu/precompiled.hpp)
  set(folder ${GEMMLAB_MODULE_DIR}/precompiled.hpp.gch)
  file(MAKE_DIRECTORY ${folder})
  foreach(kind plain watched)
    add_custom_command(OUTPUT ${folder}/${kind}.gch VERBATIM DEPENDS ${header} ${CMAKE_CXX_COMPILER}
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O3 ${options} ${on_demand} ${flags_${kind}} -w
        -x c++-header ${header} -o ${folder}/${kind}.gch)
  endforeach()
  add_custom_target(gemmlab_precompiled DEPENDS ${folder}/plain.gch ${folder}/watched.gch)
  add_dependencies(gemmlab_cpu gemmlab_precompiled)
endif()
