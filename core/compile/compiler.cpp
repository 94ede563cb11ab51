// The cache holds KEY.headers, which lists the headers that a source included last time, and a
// module named by the key and those headers' content. So a hit needs no compiler. Files appear
// by rename, which is atomic on shared file systems too, and so nothing is ever locked.
#include "compile/compiler.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "compile/rewrite.hpp"
#include "support/errors.hpp"
#include "support/fingerprint.hpp"
#include "support/machine.hpp"
#include "support/process.hpp"

namespace gemmlab {
namespace {

constexpr const char* kDraft = "gemmlab_kernel.hip";

// nvcc hands paths to a shell and splits options at commas, so an awkward one goes by a link.
class SafePaths {
 public:
  explicit SafePaths(fs::path folder) : folder_(std::move(folder)) {}

  std::string operator()(const fs::path& path) {
    std::string text = path.string();
    if (std::ranges::all_of(text, [](char letter) {
          return is_word_character(letter) || contains("/.-+", {&letter, 1});
        }))
      return text;
    const auto [link, is_new] =
        links_.try_emplace(text, fmt::format("gemmlab_link_{}_", links_.size()));
    if (is_new) fs::create_directory_symlink(path, folder_ / link->second);
    return link->second;
  }

  [[nodiscard]] std::string restored(std::string text) const {
    for (const auto& [path, link] : links_) text = replaced(std::move(text), link, path);
    return text;
  }

 private:
  fs::path folder_;
  std::map<std::string, std::string> links_;
};

Strings listed_headers(const std::string& make_rule, const SafePaths& safe) {
  std::string words = replaced(make_rule.substr(make_rule.find(':') + 1), "\\\n", " ");
  words = replaced(replaced(replaced(std::move(words), "'", "\\'"), "\"", "\\\""), "$$", "$");
  Strings headers;
  for (const std::string& word : shell_words(words)) {
    const std::string path = safe.restored(word.starts_with("./") ? word.substr(2) : word);
    if (path.starts_with('/')) headers.push_back(path);
  }
  return headers;
}

Strings contents_of(const Strings& headers) {
  Strings contents;
  for (const std::string& header : headers)
    contents.push_back(fs::exists(header) ? read_file(header) : "missing");
  return contents;
}

std::set<std::string> variant_folders(const Installation& installation) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const fs::path& folder :
       fs::directory_iterator(installation.shipped("variants"), unreadable))
    names.insert(folder.filename());
  return names;
}

// The same flags as for a module, so that the machine code is the same.
Strings for_device_code(Strings recipe, const BackendTraits& backend, const std::string& arch) {
  recipe.erase(std::ranges::find(recipe, "{output}") + 1, recipe.end());
  std::erase_if(recipe, [&](const std::string& word) {
    return word == "-shared" || word.starts_with(backend.target_flag);
  });
  std::ranges::copy(backend.device_code_flags(arch), std::back_inserter(recipe));
  return recipe;
}

// The C++ compiler's driver takes C too. The first two words are the toolchain and that driver.
Strings for_c(Strings recipe) {
  for (auto word = recipe.begin() + 2; word != recipe.end(); ++word) {
    if (*word == "c++") *word = "c";
    if (word->starts_with("-std=")) *word = "-std=gnu17";
  }
  return recipe;
}

std::string name_in_line_tables(const fs::path& file, const BackendTraits& backend) {
  std::string name = file.string();
  if (backend.needs_plain_file_names)
    std::ranges::replace_if(
        name,
        [](unsigned char byte) { return byte < ' ' || byte > '~' || byte == '"' || byte == '\\'; },
        '_');
  return name;
}

}  // namespace

Strings Compiler::read_recipe() const {
  return split(trimmed(read_file(installation_.modules() / (backend_.name + ".recipe"))), '\n');
}

fs::path Compiler::program() const { return read_recipe().at(1); }

fs::path cache_folder(const std::string& from_flag) {
  for (const std::string& chosen : {from_flag, environment("GEMMLAB_CACHE_DIR")}) {
    if (!chosen.empty()) return fs::absolute(chosen);
  }
  if (!environment("XDG_CACHE_HOME").empty())
    return fs::absolute(environment("XDG_CACHE_HOME")) / "gemmlab";
  if (!environment("HOME").empty()) return fs::absolute(environment("HOME")) / ".cache" / "gemmlab";
  return fs::absolute(".gemmlab-cache");
}

std::string first_error(const std::string& log) {
  const Strings lines = split(trimmed(log), '\n');
  const auto found = std::ranges::find_if(
      lines, [](const std::string& line) { return contains(lowercase(line), "error"); });
  return trimmed(found != lines.end() ? *found : lines.front());
}

BuiltModule Compiler::build(const CompileJob& job) {
  Strings recipe = read_recipe();
  if (!job.device_arch.empty()) recipe = for_device_code(recipe, backend_, job.device_arch);
  if (job.is_c) recipe = for_c(recipe);
  const std::string text = fmt::format("{}\n#line 1 {}\n{}\n", job.preamble,
                                       string_literal(name_in_line_tables(job.file, backend_)),
                                       backend_.is_host ? rewrite_for_cpu(job.source) : job.source);
  const std::string key =
      fingerprint(joined(recipe, "\n") + installation_.prefix.string() + job.file.string() + text);
  std::unique_lock lock(mutex_);
  const auto [place, is_new] = started_.try_emplace(key);
  if (is_new) {
    place->second = std::async(std::launch::deferred, [=, this] {
      const BuiltModule cached = find_cached(key, job);
      return cached.path.empty() ? compile(key, job, text, recipe) : cached;
    });
  }
  const std::shared_future<BuiltModule> result = place->second;
  lock.unlock();
  return result.get();
}

BuiltModule Compiler::find_cached(const std::string& key, const CompileJob& job) const {
  std::error_code unreadable;
  const fs::path list = cache_ / (key + ".headers");
  if (!fs::exists(list, unreadable)) return {};
  Strings headers = split(read_file(list), '\n');
  std::erase(headers, "");  // a plain C file may include none
  const fs::path module = cache_ / (content_hash(key, contents_of(headers)) + ".so");
  if (!fs::exists(module, unreadable)) return {};
  std::erase_if(headers, [&](const std::string& header) {
    return header.starts_with(installation_.headers().string());
  });
  return {module.string(), content_hash(job.source, contents_of(headers))};
}

BuiltModule Compiler::compile(const std::string& key, const CompileJob& job,
                              const std::string& text, const Strings& recipe) const {
  std::error_code error;
  fs::create_directories(cache_, error);
  if (error)
    throw InputError("cannot use {} as the kernel cache: {}; choose another with --cache-dir",
                     cache_.string(), error.message());
  const ScratchFolder scratch;
  replace_file(scratch.path() / kDraft, text);
  const fs::file_time_type started = fs::last_write_time(scratch.path() / kDraft);

  SafePaths safe(scratch.path());
  Strings command;
  for (auto word = recipe.begin() + 1; word != recipe.end();
       ++word) {  // the first line names the toolchain
    if (*word == "{flags}") {
      command.insert(command.end(),
                     {"-MMD", "-MF", "headers.d", "-I" + safe(job.file.parent_path())});
      // So that a copy of a shipped file finds its headers.
      for (const std::string& folder : variant_folders(installation_))
        command.push_back("-I" + safe(installation_.prefix) + "/share/gemmlab/variants/" + folder);
    } else {
      std::string filled = replaced(replaced(*word, "{source}", kDraft), "{output}", "module.so");
      command.push_back(
          replaced(replaced(filled, "{include}", safe(installation_.prefix) + "/include"),
                   "{modules}", safe(installation_.prefix) + "/lib/gemmlab"));
    }
  }
  if (!find_program(command[0]))
    return {"", "",
            fmt::format("error: the compiler {} is not on this machine; fill the cache with "
                        "--compile-only where it is",
                        command[0])};
  spdlog::info("compiling {} for {}", job.file.filename().string(), backend_.name);
  spdlog::debug("{}", shell_line(command));
  const Finished finished = run_program(command, scratch.path());
  if (finished.exit_code != 0)
    return {"", "",
            replaced(safe.restored(finished.out + finished.err),
                     name_in_line_tables(job.file, backend_), job.file.string())};

  Strings headers = listed_headers(read_file(scratch.path() / "headers.d"), safe);
  // nvcc lists the toolkit's headers too. The recipe's first line stands for those.
  const std::string toolkit = fs::canonical(command[0]).parent_path().parent_path().string() + "/";
  std::erase_if(headers, [&](const std::string& header) {
    return header == name_in_line_tables(job.file, backend_) ||
           (backend_.lists_toolkit_headers && toolkit != "/usr/" &&
            fs::weakly_canonical(header).string().starts_with(toolkit));
  });
  const std::string name = content_hash(key, contents_of(headers)) + ".so";
  for (const std::string& header : headers) {
    const fs::file_time_type changed = fs::last_write_time(header, error);
    if (changed > started && changed <= fs::file_time_type::clock::now())
      throw InputError("{} changed while it was being compiled; run again", header);
  }
  replace_file(cache_ / name, read_file(scratch.path() / "module.so"));
  replace_file(cache_ / (key + ".headers"), joined(headers, "\n"));
  return find_cached(key, job);
}

}  // namespace gemmlab
