// Where gemmlab's own files are. A build folder has the same layout as an installed tree.
#pragma once

#include <filesystem>
#include <vector>

namespace gemmlab {

struct Installation {
  std::filesystem::path prefix;   // the folder that holds bin/, lib/, include/ and share/
  std::filesystem::path program;  // the runner, which is also the worker

  // The backends' modules and recipes.
  [[nodiscard]] std::filesystem::path modules() const { return prefix / "lib" / "gemmlab"; }
  [[nodiscard]] std::filesystem::path headers() const { return prefix / "include" / "gemmlab"; }
  // The worker as a library, which the user's Python loads through the code in `python_bridge()`.
  [[nodiscard]] std::filesystem::path worker_library() const {
    return modules() / "libgemmlab_worker.so";
  }
  [[nodiscard]] std::filesystem::path python_bridge() const { return shipped("python"); }
  // A shipped example or variant, such as "examples/variant_template.hip".
  [[nodiscard]] std::filesystem::path shipped(const std::filesystem::path& file) const {
    return std::filesystem::weakly_canonical(prefix / "share" / "gemmlab" / file);
  }
  // By their paths within variants/.
  [[nodiscard]] std::vector<std::filesystem::path> variant_files() const {
    std::vector<std::filesystem::path> files;
    const std::filesystem::path root = shipped("variants");
    std::error_code unreadable;
    for (const std::filesystem::path& file :
         std::filesystem::recursive_directory_iterator(root, unreadable)) {
      if (file.extension() == ".hip" || file.extension() == ".cpp")
        files.push_back(file.lexically_relative(root));
    }
    return files;
  }
};

}  // namespace gemmlab
