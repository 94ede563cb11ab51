// What a user says about a file of kernels, in flags or in a config.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gemmlab {

// Relative paths start from the working folder.
struct BuildFlags {
  std::vector<std::string> includes = {};
  std::vector<std::string> defines = {};  // NAME or NAME=VALUE
  std::vector<std::string> cflags = {};
  std::vector<std::string> sources = {};  // the words of `cflags` that named further source files

  // Makes each relative path start from `folder`.
  [[nodiscard]] BuildFlags within(const std::filesystem::path& folder) const;
  [[nodiscard]] BuildFlags absolute() const { return within(std::filesystem::current_path()); }
  // The words of `--cflags`, with the source files put back among them.
  [[nodiscard]] std::vector<std::string> cflags_and_sources() const;

  bool operator==(const BuildFlags&) const = default;
};

// What the sizes and pitches must be multiples of.
struct Multiples {
  int m = 1, n = 1, k = 1, pitch = 1;

  // The form that `--multiple` takes.
  [[nodiscard]] std::string text() const;
  bool operator==(const Multiples&) const = default;
};

struct KernelSpec {
  std::string file;  // FILE or FILE:NAME
  std::vector<std::string> calls = {};
  BuildFlags flags = {};
  std::optional<Multiples> multiples = {};
  std::string name = {};  // for its one variant, in place of the function's

  bool operator==(const KernelSpec&) const = default;
};

}  // namespace gemmlab
