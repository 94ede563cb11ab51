// The one service that compiles on demand. It follows a backend's recipe, and caches its results.
#pragma once

#include <future>
#include <mutex>

#include "compile/cache.hpp"
#include "compile/job.hpp"
#include "model/kernel.hpp"
#include "support/installation.hpp"

namespace gemmlab {

// A source as the preprocessor leaves it.
struct Preprocessed {
  std::string text;     // of the user's files alone, with line markers
  Strings own_headers;  // the user's
  Strings headers;      // with gemmlab's
  StandIns stand_ins;   // which a build of the same source needs too
  std::optional<std::string> error = {};
};

class Compiler {
 public:
  Compiler(const BackendTraits& backend, Installation installation, fs::path cache)
      : backend_(backend), installation_(std::move(installation)), cache_(std::move(cache)) {
    make_search_variables_absolute();
  }

  [[nodiscard]] const BackendTraits& backend() const { return backend_; }
  [[nodiscard]] const Installation& installation() const { return installation_; }
  // The compiler's path. The toolchain's other programs are in the same folder.
  [[nodiscard]] fs::path program() const;

  // Works out which stand-ins the source needs, so the job need not have any.
  [[nodiscard]] Preprocessed preprocess(const CompileJob& job) const;
  // Safe to call from several threads. Equal jobs are built once.
  BuiltModule build(const CompileJob& job);

 private:
  [[nodiscard]] Strings recipe_for(const CompileJob& job) const;
  [[nodiscard]] std::string key_of(const CompileJob& job, const std::string& step) const;
  [[nodiscard]] Strings own_among(Strings headers) const;
  [[nodiscard]] StandIns stand_ins_of(const CompileJob& job, const Strings& headers) const;
  BuiltModule find_or_compile(const std::string& key, const CompileJob& job);

  const BackendTraits& backend_;
  Installation installation_;
  Cache cache_;
  std::mutex mutex_;
  std::map<std::string, std::shared_future<BuiltModule>> started_;
  Words announced_;
};

// The first lines of a compiler's log that name an error, or else its first line.
std::string first_errors(const std::string& log, std::size_t most);
inline std::string first_error(const std::string& log) { return first_errors(log, 1); }

}  // namespace gemmlab
