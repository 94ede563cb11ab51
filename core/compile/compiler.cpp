#include "compile/compiler.hpp"

#include <spdlog/spdlog.h>

#include "compile/compilation.hpp"
#include "compile/linked_files.hpp"
#include "support/fingerprint.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

// Keeps the flags of a module's build, so that the machine code is the same.
Strings for_device_code(Strings recipe, const BackendTraits& backend, const std::string& arch) {
  recipe.erase(std::ranges::find(recipe, "{output}") + 1, recipe.end());
  std::erase_if(recipe, [&](const std::string& word) {
    return word == "-shared" || word.starts_with(backend.target_flag);
  });
  std::ranges::copy(backend.device_code_flags(arch), std::back_inserter(recipe));
  return recipe;
}

Strings words_in_file(const fs::path& file) { return split(trimmed(read_file(file)), '\n'); }

Strings for_watching(Strings recipe, const Strings& hooks, const BuildFlags& flags) {
  recipe.insert(std::ranges::find(recipe, "{flags}") + 1, hooks.begin(), hooks.end());
  recipe.insert(recipe.end(), {"-x", "none", "{include}/gemmlab/compat/cpu/shared_fences.cpp",
                               "-Wl,-Bsymbolic,--wrap=memcpy,--wrap=memmove,--wrap=memset",
                               "-nodefaultlibs",  // which would bring the sanitizers' own
                               "-lstdc++", "-lm", "-lgcc_s", "-lgcc", "-lc"});
  if (contains(flags.cflags, "-fopenmp")) recipe.emplace_back("-lgomp");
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

bool has_crashed(const CompilerOutput& output) {
  return !output.succeeded && (contains(output.log, "PLEASE submit a bug report") ||
                               contains(lowercase(output.log), "internal compiler error") ||
                               contains(output.log, "failed due to signal"));
}

bool is_for_line_tables(const std::string& flag) {
  return flag == "-g" || flag == "-g1" || flag.starts_with("-gdwarf") || flag == "-lineinfo";
}

HeaderSearch search_for(const CompileJob& job) {
  HeaderSearch search{job.preamble + "\n" + job.source + "\n" + job.epilogue,
                      {job.file.parent_path()}};
  const BuildFlags flags = job.flags.absolute();
  search.folders.insert(search.folders.end(), flags.includes.begin(), flags.includes.end());
  for (std::size_t at = 1; at < flags.cflags.size(); ++at) {
    if (flags.cflags[at - 1] == "-isystem" || flags.cflags[at - 1] == "-iquote")
      search.folders.emplace_back(flags.cflags[at]);
  }
  return search;
}

std::string users_part(const std::string& preprocessed,
                       const std::function<bool(const std::string&)>& is_users) {
  std::string part;
  bool is_kept = false;
  for (const std::string& line : split(preprocessed, '\n')) {
    if (const std::optional<LineMarker> marker = LineMarker::in(line))
      is_kept = is_users(marker->file);
    if (is_kept) part.append(line).append("\n");
  }
  return part;
}

}  // namespace

std::string first_errors(const std::string& log, std::size_t most) {
  const Strings lines = split(trimmed(log), '\n');
  Strings errors;
  for (const std::string& line : lines) {
    const bool is_error =
        matches_glob(lowercase(line), "*error[: ]*") || contains(line, "undefined reference");
    if (is_error && errors.size() < most) errors.push_back(trimmed(line));
  }
  return errors.empty() ? trimmed(lines.front()) : joined(errors, "\n");
}

Strings Compiler::recipe_for(const CompileJob& job) const {
  const fs::path modules = installation_.modules();
  Strings recipe = words_in_file(modules / (backend_.name + ".recipe"));
  // g++ can crash on a header that was precompiled with other flags.
  if (backend_.is_host && !job.is_c && !job.is_host_code && job.flags.cflags.empty())
    recipe.insert(recipe.begin() + 2,
                  {"-I{modules}", "-include", "precompiled.hpp", "-fpch-preprocess"});
  if (const std::string& arch = job.target.device_arch; !arch.empty())
    recipe = for_device_code(recipe, backend_, arch);
  if (job.target.is_watched)
    recipe =
        for_watching(recipe, words_in_file(modules / (backend_.name + ".watching")), job.flags);
  return job.is_c ? for_c(recipe) : recipe;
}

fs::path Compiler::program() const { return recipe_for({}).at(1); }

std::string Compiler::key_of(const CompileJob& job, const std::string& step) const {
  const BuildFlags flags = job.flags.absolute();
  Strings parts{step,
                joined(recipe_for(job), "\n"),
                installation_.prefix,
                job.file,
                job.preamble,
                job.source,
                job.epilogue,
                shell_line(flags.includes),
                shell_line(flags.defines),
                shell_line(flags.cflags),
                job.must_link ? "linked" : "",
                shell_line(job.linker_flags)};
  for (const auto& [header, text] : job.stand_ins) parts.push_back(header + text);
  std::ranges::copy(job.left_out, std::back_inserter(parts));
  std::ranges::copy(states_of_linked_files(flags.cflags), std::back_inserter(parts));
  // Nodes with different processors may share the cache.
  if (contains(joined(flags.cflags), "=native")) parts.push_back(processor_name());
  return content_hash("", parts);
}

Strings Compiler::own_among(Strings headers) const {
  std::erase_if(headers, [&](const std::string& header) {
    return header.starts_with(installation_.headers().string());
  });
  return headers;
}

StandIns Compiler::stand_ins_of(const CompileJob& job, const Strings& headers) const {
  StandIns stand_ins = stand_ins_for(job.source, backend_.maker);
  for (const std::string& text : contents_of(own_among(headers)))
    stand_ins.merge(stand_ins_for(text, backend_.maker));
  return stand_ins;
}

Preprocessed Compiler::preprocess(const CompileJob& job) const {
  const std::string key = key_of(job, "preprocess");
  std::optional<Cache::Entry> entry = cache_.find(key, ".ii", search_for(job));
  if (!entry) {
    Compilation compilation(job, recipe_for(job), backend_, installation_);
    // Each attempt gets further into the user's headers, which may ask for more stand-ins.
    StandIns stand_ins = stand_ins_of(job, {});
    CompilerOutput output;
    for (std::size_t tried = SIZE_MAX;
         std::exchange(tried, stand_ins.size()) != stand_ins.size();) {
      output = compilation.preprocess(stand_ins);
      stand_ins.merge(stand_ins_of(job, output.headers));
    }
    if (!output.succeeded) return {"", {}, {}, {}, output.log};
    entry = cache_.store(key, ".ii", output.headers, search_for(job),
                         users_part(output.content, compilation.is_users(output.headers)),
                         compilation.started());
  }
  return {entry->content, own_among(entry->headers), entry->headers,
          stand_ins_of(job, entry->headers)};
}

BuiltModule Compiler::build(const CompileJob& job) {
  const std::string key = key_of(job, "build");
  std::unique_lock lock(mutex_);
  const auto [place, is_new] = started_.try_emplace(key);
  if (is_new)
    place->second =
        std::async(std::launch::deferred, [=, this] { return find_or_compile(key, job); });
  const std::shared_future<BuiltModule> result = place->second;
  lock.unlock();
  return result.get();
}

BuiltModule Compiler::find_or_compile(const std::string& key, const CompileJob& job) {
  const bool may_fail = !job.failure_depends_on.empty();
  const HeaderSearch search = search_for(job);
  std::optional<Cache::Entry> entry = cache_.find(key, ".so", search);
  if (const auto failure = may_fail && !entry ? cache_.find(key, ".log", search) : std::nullopt)
    return {"", "", failure->content};
  if (!entry) {
    const std::string purpose = job.target.is_watched ? "the access checks" : backend_.name;
    // Each file is announced once, although it may be tried again with parts left out.
    if (const std::scoped_lock lock(mutex_);
        announced_.insert(job.file.string() + job.preamble + purpose).second)
      spdlog::info("compiling {} for {}", job.file.filename().string(), purpose);
    Compilation compilation(job, recipe_for(job), backend_, installation_);
    CompilerOutput output = compilation.compile();
    if (Strings recipe = recipe_for(job);
        has_crashed(output) && std::erase_if(recipe, is_for_line_tables) > 0) {
      output = Compilation(job, recipe, backend_, installation_).compile();
      if (output.succeeded)
        spdlog::warn(
            "the compiler crashed on the line tables of {}, so its code has no source lines",
            job.file.filename().string());
    }
    if (output.is_sources_fault && may_fail)
      cache_.store(key, ".log", job.failure_depends_on, search, output.log, compilation.started());
    if (!output.succeeded) return {"", "", output.log};
    entry = cache_.store(key, ".so", output.headers, search, output.content, compilation.started());
  }
  Strings parts = contents_of(own_among(entry->headers));
  std::ranges::copy(search.unlisted_among(own_among(entry->headers)), std::back_inserter(parts));
  std::ranges::copy(job.flags.defines, std::back_inserter(parts));
  std::ranges::copy(job.flags.cflags, std::back_inserter(parts));
  std::ranges::copy(states_of_linked_files(job.flags.absolute().cflags), std::back_inserter(parts));
  return {entry->file.string(), content_hash(job.source, parts)};
}

}  // namespace gemmlab
