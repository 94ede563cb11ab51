// The one service that compiles on demand. It follows a backend's recipe, and keeps the modules
// in a cache that concurrent jobs can share.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>

#include "backends/traits.hpp"
#include "model/kernel.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace gemmlab {

struct CompileJob {
  std::string preamble;  // goes before line 1
  std::string source;
  fs::path file;  // named in messages and line tables; its folder is searched for includes
  // If set, the result is not a module but only the machine code for this architecture.
  std::string device_arch = {};
  bool is_c = false;  // only for the cpu backend
};

// `--cache-dir`, else GEMMLAB_CACHE_DIR, else gemmlab/ in the user's cache folder.
fs::path cache_folder(const std::string& from_flag);

class Compiler {
 public:
  Compiler(const BackendTraits& backend, Installation installation, fs::path cache)
      : backend_(backend), installation_(std::move(installation)), cache_(std::move(cache)) {}

  [[nodiscard]] const BackendTraits& backend() const { return backend_; }
  [[nodiscard]] const Installation& installation() const { return installation_; }
  // The compiler itself, beside which its other tools are.
  [[nodiscard]] fs::path program() const;
  // Safe to call from several threads. Equal jobs are built once.
  BuiltModule build(const CompileJob& job);

 private:
  [[nodiscard]] Strings read_recipe() const;
  [[nodiscard]] BuiltModule find_cached(const std::string& key, const CompileJob& job) const;
  [[nodiscard]] BuiltModule compile(const std::string& key, const CompileJob& job,
                                    const std::string& text, const Strings& recipe) const;

  const BackendTraits& backend_;
  Installation installation_;
  fs::path cache_;
  std::mutex mutex_;
  std::map<std::string, std::shared_future<BuiltModule>> started_;
};

// The first line of a compiler's log that says "error".
std::string first_error(const std::string& log);

}  // namespace gemmlab
