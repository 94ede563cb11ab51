# gemmlab_add_plugin(NAME BACKEND hip|cuda|cpu SOURCES FILE... [OPTIONS FLAG...])
#
# Builds NAME.so for `runner --plugin`. It follows the backend's recipe, as `--kernel` does, so the
# calling project needs no GPU language of its own.
function(gemmlab_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BACKEND" "SOURCES;OPTIONS")
  get_property(prefix GLOBAL PROPERTY GEMMLAB_PREFIX)
  set(recipe "${prefix}/lib/gemmlab/${arg_BACKEND}.recipe")
  if(NOT EXISTS "${recipe}")
    message(FATAL_ERROR "gemmlab_add_plugin(${name}): this gemmlab has no backend '${arg_BACKEND}'")
  endif()
  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    list(APPEND sources "${source}")
  endforeach()

  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.so")
  file(STRINGS "${recipe}" command ENCODING UTF-8)
  list(POP_FRONT command) # the toolchain's name
  string(REPLACE "{include}" "${prefix}/include" command "${command}")
  string(REPLACE "{modules}" "${prefix}/lib/gemmlab" command "${command}")
  string(REPLACE "{flags}" "-MMD;-MF;${output}.d;${arg_OPTIONS}" command "${command}")
  string(REPLACE "{source}" "${sources}" command "${command}")
  string(REPLACE "{output}" "${output}" command "${command}")
  add_custom_command(OUTPUT "${output}" COMMAND ${command} VERBATIM
    DEPENDS ${sources} "${recipe}" gemmlab::runner DEPFILE "${output}.d")
  add_custom_target(${name} ALL DEPENDS "${output}")
  if(TARGET gemmlab_${arg_BACKEND}) # where gemmlab is a subfolder
    add_dependencies(${name} gemmlab_${arg_BACKEND})
  endif()
endfunction()
