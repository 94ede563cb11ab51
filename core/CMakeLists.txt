# The one piece that both the core and the cpu backend use.
add_library(gemmlab_machine STATIC support/machine.cpp)
set_target_properties(gemmlab_machine PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(gemmlab_machine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} include)
target_compile_options(gemmlab_machine PRIVATE ${GEMMLAB_WARNINGS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/core/backends/[^/]+/[^/]+$|/support/machine.cpp$")
add_library(gemmlab_core STATIC)
gemmlab_add_host_sources(gemmlab_core SOURCES ${sources} HOT check problems)
target_compile_definitions(gemmlab_core PUBLIC GEMMLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gemmlab_core
  PUBLIC gemmlab_machine spdlog::spdlog nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE yaml-cpp::yaml-cpp ${CMAKE_DL_LIBS})

foreach(backend hip cuda opencl cpu)
  if(backend IN_LIST GEMMLAB_BACKENDS)
    add_subdirectory(backends/${backend})
  else()
    gemmlab_leave_out(${backend} "GEMMLAB_BACKENDS does not name it")
  endif()
endforeach()
