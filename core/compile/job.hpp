// What is to be compiled.
#pragma once

#include "compile/platforms.hpp"
#include "model/kernel.hpp"
#include "support/files.hpp"

namespace gemmlab {

// The name in messages of the text that `--call` gives.
inline constexpr const char* kCallFile = "--call";

struct CompileJob {
  std::string preamble;  // goes before line 1
  std::string source;
  fs::path file;  // named in messages and line tables; its folder is searched for includes
  BuildTarget target = {};
  BuildFlags flags = {};
  // These two are only for the cpu backend.
  bool is_c = false, is_host_code = false;

  std::string epilogue = {};  // goes after the last line
  StandIns stand_ins = {};
  // The ids of the declarations to blank out. A GPU compiler reads headers itself, so on those
  // backends only declarations in the main file are removed.
  Words left_out = {};
  // Makes an undefined function a link error, rather than a crash when it is called.
  bool must_link = false;
  Strings linker_flags = {};
  // If this lists headers, a failure is expected, and is cached until one of them changes.
  Strings failure_depends_on = {};
};

}  // namespace gemmlab
