# Most of the time for a small kernel file goes into parsing headers. This adds such a file to a
# translation unit that has first all that its files include, and then each in a namespace of its own.
# `before` is a line to put before the file.
function(gemmlab_join_kernel unit file before)
  get_filename_component(folder ${file} DIRECTORY)
  file(STRINGS ${file} includes REGEX "^#include ")
  list(TRANSFORM includes REPLACE "^#include \"" "#include \"${folder}/")
  list(JOIN includes "\n" includes)
  string(MD5 name ${file})
  set_property(GLOBAL APPEND_STRING PROPERTY ${unit}.first "${includes}\n")
  set_property(GLOBAL APPEND_STRING PROPERTY ${unit}.second "namespace file_${name} {\n${before}\n#include \"${file}\"\n}\n")
endfunction()

# `start` is its first line.
function(gemmlab_write_joined unit start)
  get_property(first GLOBAL PROPERTY ${unit}.first)
  get_property(second GLOBAL PROPERTY ${unit}.second)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${start}\n${first}${second}" @ONLY)
endfunction()
