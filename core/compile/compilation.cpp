#include "compile/compilation.hpp"

#include <spdlog/spdlog.h>

#include "compile/rewrite.hpp"
#include "support/process.hpp"

namespace gemmlab {
namespace {

constexpr const char* kDraft = "gemmlab_kernel.hip";
constexpr const char* kStandIns = "gemmlab_stand_ins";

// Those that hold variant files, within variants/.
std::set<std::string> variant_folders(const Installation& installation) {
  std::set<std::string> names;
  for (const fs::path& file : installation.variant_files()) names.insert(file.parent_path());
  return names;
}

bool is_for_linker(const std::string& flag) {
  return flag.starts_with("-l")
             ? flag != "-lineinfo"
             : flag.starts_with("-L") || flag.starts_with("-Wl,") || flag.ends_with(".a") ||
                   flag.ends_with(".o") || flag.ends_with(".so");
}

// "-D N=4" is "#define N 4". As text, a value needs no quoting against nvcc's shell.
std::string as_macros(const Strings& defines) {
  std::string macros;
  for (const std::string& define : defines) {
    const std::size_t equals = define.find('=');
    macros += fmt::format("#define {} {}\n", define.substr(0, equals),
                          equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return macros;
}

}  // namespace

Compilation::Compilation(const CompileJob& job, Strings recipe, const BackendTraits& backend,
                         const Installation& installation)
    : job_(job), recipe_(std::move(recipe)), backend_(backend), installation_(installation) {}

// nvcc hands paths to a shell and splits options at commas, so an awkward one goes by a link.
std::string Compilation::safe(const fs::path& path) {
  std::string text = path.string();
  if (std::ranges::all_of(text, [](char letter) {
        return is_word_character(letter) || contains("/.-+", {&letter, 1});
      }))
    return text;
  const auto [link, is_new] =
      links_.try_emplace(text, fmt::format("gemmlab_link_{}_", links_.size()));
  if (is_new) fs::create_directory_symlink(path, scratch_.path() / link->second);
  return link->second;
}

std::string Compilation::restored(std::string text) const {
  for (const auto& [path, link] : links_)
    text = replaced(replaced(std::move(text), fmt::format("./{}", link), link), link, path);
  return replaced(std::move(text), name_in_line_tables(), job_.file.string());
}

std::string Compilation::name_in_line_tables() const {
  std::string name = job_.file.string();
  if (backend_.needs_plain_file_names)
    std::ranges::replace_if(
        name,
        [](unsigned char byte) { return byte < ' ' || byte > '~' || byte == '"' || byte == '\\'; },
        '_');
  return name;
}

// nvcc does not mark its toolkit's headers as the system's. The recipe's first line stands for
// those.
bool Compilation::is_own_header(const std::string& path) const {
  if (!path.starts_with('/') || path == job_.file) return false;
  if (!backend_.lists_toolkit_headers) return true;
  const std::string toolkit = fs::canonical(recipe_[1]).parent_path().parent_path().string() + "/";
  return toolkit == "/usr/" || !fs::weakly_canonical(path).string().starts_with(toolkit);
}

std::function<bool(const std::string&)> Compilation::is_users(const Strings& headers) const {
  Words files{job_.file.string(), kCallFile};
  for (const std::string& header : headers) {
    if (!header.starts_with(installation_.headers().string())) files.insert(header);
  }
  return [files](const std::string& file) { return files.contains(file); };
}

Strings Compilation::headers_in_make_rule() const {
  const std::string rule = read_file(scratch_.path() / kHeaderList);
  std::string words = replaced(rule.substr(rule.find(':') + 1), "\\\n", " ");
  words = replaced(replaced(replaced(std::move(words), "'", "\\'"), "\"", "\\\""), "$$", "$");
  Strings headers;
  for (const std::string& word : shell_words(words)) {
    if (const std::string path = restored(word); is_own_header(path)) headers.push_back(path);
  }
  return headers;
}

void Compilation::write_draft(const std::string& source, const StandIns& stand_ins) const {
  for (const auto& [header, text] : stand_ins) {
    const fs::path file = scratch_.path() / kStandIns / header;
    fs::create_directories(file.parent_path());
    replace_file(file, text);
  }
  // The user's macros come after gemmlab's headers, which may use the same short names.
  replace_file(
      scratch_.path() / kDraft,
      fmt::format("{}\n{}#line 1 {}\n{}\n{}\n", job_.preamble, as_macros(job_.flags.defines),
                  string_literal(name_in_line_tables()), source, job_.epilogue));
}

Strings Compilation::own_flags() {
  Strings flags{"-I" + safe(job_.file.parent_path())};
  for (const std::string& folder : job_.flags.includes)
    flags.push_back("-I" + safe(fs::weakly_canonical(fs::absolute(folder))));
  // So that a copy of a shipped file finds its headers.
  for (const std::string& folder : variant_folders(installation_))
    flags.push_back("-I" + safe(installation_.prefix) + "/share/gemmlab/variants/" + folder);
  flags.push_back(std::string("-I") + kStandIns);
  std::ranges::remove_copy_if(job_.flags.absolute().cflags, std::back_inserter(flags),
                              is_for_linker);
  return flags;
}

CompilerOutput Compilation::run(const Strings& recipe) {
  Strings command;
  for (const std::string& word : std::span(recipe).subspan(1)) {
    if (word == "{flags}") {
      std::ranges::move(own_flags(), std::back_inserter(command));
      continue;
    }
    const std::string filled =
        replaced(replaced(word, "{source}", kDraft), "{output}", "module.so");
    command.push_back(
        replaced(replaced(filled, "{include}", safe(installation_.prefix) + "/include"),
                 "{modules}", safe(installation_.prefix) + "/lib/gemmlab"));
  }
  if (!find_program(command[0])) {
    return {.content = "",
            .log = fmt::format("error: the compiler {} is not on this machine; fill the cache with "
                               "--compile-only where it is",
                               command[0])};
  }
  spdlog::debug("{}", shell_line(command));
  constexpr int kFirstAfterSignal = 128;
  // Its temporary files go with this folder, even if it is killed.
  command.insert(command.begin(), {"env", "TMPDIR=" + scratch_.path().string()});
  Finished finished = run_program(command, scratch_.path());
  return {finished.exit_code == 0,
          std::move(finished.out),
          {},
          restored(finished.err),
          finished.exit_code > 0 &&
              (finished.exit_code <= kFirstAfterSignal || finished.exit_code == UINT8_MAX)};
}

CompilerOutput Compilation::preprocess(const StandIns& stand_ins) {
  write_draft(job_.source, stand_ins);
  // For one target, which is all that a compiler can preprocess for.
  Strings recipe;
  bool has_target = false;
  for (const std::string& word : std::span(recipe_.begin(), std::ranges::find(recipe_, "-o"))) {
    const bool is_target = !backend_.target_flag.empty() && word.starts_with(backend_.target_flag);
    if (word != "-shared" && !(is_target && std::exchange(has_target, true)))
      recipe.push_back(word);
  }
  std::ranges::copy(backend_.preprocess_flags, std::back_inserter(recipe));
  CompilerOutput output = run(recipe);

  std::string text;
  for (const std::string& line : split(output.content, '\n')) {
    std::optional<LineMarker> marker = LineMarker::in(line);
    if (marker) marker->file = restored(marker->file);
    if (marker && marker->enters_own_header() && is_own_header(marker->file))
      add_once(output.headers, marker->file);
    text.append(marker ? marker->text() : line).append("\n");
  }
  output.content = std::move(text);
  return output;
}

CompilerOutput Compilation::compile() {
  Strings recipe = recipe_;
  CompilerOutput preprocessed;
  // The host compiler needs changes in the user's headers and macros too, so it takes two steps.
  const bool has_two_steps = backend_.is_host && !job_.is_c;
  if (has_two_steps) {
    preprocessed = preprocess(job_.stand_ins);
    if (!preprocessed.succeeded) return preprocessed;
    Rewrite rewrite(std::move(preprocessed.content), kDraft, is_users(preprocessed.headers));
    rewrite.leave_out(job_.left_out);
    rewrite.adapt_to_host();
    if (!job_.is_host_code) rewrite.adapt_gpu_code();
    if (job_.target.is_watched && !job_.is_host_code) rewrite.adapt_to_watching();
    replace_file(scratch_.path() / kDraft, rewrite.result());
    std::ranges::replace(recipe, std::string("c++"), std::string("c++-cpp-output"));
  } else {
    Rewrite rewrite(job_.source, job_.file);
    rewrite.leave_out(job_.left_out);
    write_draft(rewrite.result(), job_.stand_ins);
    recipe.insert(std::ranges::find(recipe, "{flags}"), {"-MMD", "-MF", kHeaderList});
  }
  if (job_.target.device_arch.empty()) {
    for (const std::string& flag : job_.flags.absolute().cflags) {
      if (!is_for_linker(flag)) continue;
      for (const std::string& part : split(replaced(flag, "-Wl,", ""), ','))
        recipe.insert(recipe.end(), {"-Xlinker", part});
    }
    for (const std::string& flag : job_.linker_flags)
      recipe.insert(recipe.end(), {"-Xlinker", flag});
    // Functions that nothing calls, such as main, may need libraries that are not linked.
    if (job_.must_link)
      recipe.insert(recipe.end(), {backend_.host_flag_prefix + "-ffunction-sections", "-Xlinker",
                                   "--gc-sections", "-Xlinker", "--no-undefined"});
  }
  CompilerOutput output = run(recipe);
  if (!output.succeeded) return output;
  output.content = read_file(scratch_.path() / "module.so");
  output.headers = has_two_steps ? preprocessed.headers : headers_in_make_rule();
  return output;
}

}  // namespace gemmlab
