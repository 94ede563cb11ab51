#include "catalogue/gpu_source.hpp"

#include <spdlog/spdlog.h>

#include "support/fingerprint.hpp"
#include "support/source_lines.hpp"
#include "support/tags.hpp"

namespace gemmlab {
namespace {

constexpr const char* kGemmlabHeaders = "#include <cuda_runtime.h>\n#include <gemmlab/plain.hpp>\n";
// Some backends define these keywords as macros, and the declaration reader needs to see them.
constexpr const char* kKeepKeywords =
    "#undef __global__\n#undef __device__\n#undef __host__\n#undef __launch_bounds__\n";

ParamValues usual_values(const KernelFile& file, const ParamSweeps& sweeps) {
  ParamValues values;
  for (const auto& [name, sweep] : sweeps) {
    if (sweep.from_flag || !is_geometry(name)) values[name] = sweep.values.front();
  }
  for (const Tag& tag : read_tags(file.source)) {
    if (!tag.value.empty() && std::ranges::all_of(tag.name, is_word_character))
      values.try_emplace(lowercase(tag.name), std::atoi(tag.value.c_str()));
  }
  values.try_emplace("tile", values.try_emplace("block", kDefaultBlock).first->second);
  return values;
}

// The preprocessor reads each call inside a declaration of this name, which is never compiled.
std::string name_for_call(const std::string& call) { return "gemmlab_call_" + fingerprint(call); }

bool defines(const fs::path& file, const std::string& name) {
  const std::string text = read_text_file(file, kMostSourceBytes);
  return contains(text, name) &&
         std::ranges::any_of(
             declarations_in(TokenList(text, file).all()),
             [&](const Declaration& found) { return found.is_function() && found.name() == name; });
}

// The source that is named after the header, or else the only one that defines the function.
std::optional<fs::path> source_of(const Declaration& prototype, const fs::path& main_file) {
  const fs::path header = prototype.file;
  std::set<fs::path> found;
  std::error_code unreadable;
  for (const fs::path& folder :
       {main_file.parent_path(), header.parent_path(), header.parent_path() / "../src"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      const bool is_source = contains(Strings{".cu", ".hip", ".cpp", ".cc", ".cxx"},
                                      entry.path().extension().string()) &&
                             entry.is_regular_file(unreadable) &&
                             entry.file_size(unreadable) <= kMostSourceBytes;
      if (!is_source || fs::equivalent(entry, main_file, unreadable) ||
          !defines(entry, prototype.name()))
        continue;
      if (entry.path().stem() == header.stem()) return fs::canonical(entry);
      found.insert(fs::canonical(entry));
    }
  }
  return found.size() == 1 ? std::optional(*found.begin()) : std::nullopt;
}

// What the preprocessor leaves of a file, with some set of macros.
struct Reading {
  Reading() = default;
  explicit Reading(const Outline& outline) {
    bool has_empty_kernel = false;
    for (const Declaration& function : outline.declarations()) {
      if (!function.is_function()) continue;
      const Reach reach = outline.reach(function);
      if (kernels_among(reach).empty()) continue;
      has_bodies = true;
      has_empty_kernel =
          has_empty_kernel || (!mentions(reach, "*Idx") && !mentions(reach, "this_*"));
      if (outline.foreign_in(reach, false).empty()) runnable.insert(function.name());
    }
    has_bodies = has_bodies && !has_empty_kernel;
  }

  [[nodiscard]] bool is_as_good_as(const Reading& other) const {
    return has_bodies && (!other.has_bodies || std::ranges::includes(runnable, other.runnable));
  }

  bool has_bodies = false;  // it has kernels, and no #if has emptied one
  Words runnable;           // the kernels and launchers that the backend can build
};

}  // namespace

std::vector<const Declaration*> kernels_among(const Reach& reach) {
  std::vector<const Declaration*> kernels;
  std::ranges::copy_if(reach, std::back_inserter(kernels), &Declaration::is_kernel);
  return kernels;
}

GpuSource::GpuSource(KernelFile file, const Loading& loading)
    : file_(std::move(file)),
      compiler_(loading.compiler),
      usual_values_(usual_values(file_, loading.wishes.params)),
      further_sources_(file_.spec.flags.absolute().sources) {
  if (compiler_.backend().is_host) choose_macros(loading.wishes.arch);
  read();
}

// The cpu backend defines the macros of the GPU that it emulates, such as __CUDA_ARCH__. It goes
// without them if they would only lead from a portable path to code that it cannot run.
void GpuSource::choose_macros(const std::string& named_arch) {
  const auto reading = [&] { return try_to_read() ? Reading() : Reading(*outline_); };
  const auto is_tested = [&](const auto& macro) { return words_.contains(macro.first); };
  const auto define = [&](const Arch& arch) {
    compilers_macros_.clear();
    for (const auto& [name, value] : macros_for(arch))
      compilers_macros_ += fmt::format("#define {} {}\n", name, value);
  };
  const Reading plain = reading();
  const BackendTraits& native =
      *(file_.native_backend != nullptr ? file_.native_backend : native_gpu_backends().front());
  const Arch& usual = *find_arch(named_arch.empty() ? native.usual_arch : named_arch);
  if (std::ranges::any_of(macros_for(usual), is_tested)) {
    define(usual);
    if (reading().is_as_good_as(plain)) return;
  }
  if (plain.has_bodies) return compilers_macros_.clear();
  for (const Arch& arch : kArchs) {
    if (!named_arch.empty() || &arch == &usual ||
        !words_.contains(fmt::format("__{}__", arch.name)))
      continue;
    define(arch);
    arch_ = arch.name;
    if (reading().has_bodies) return;
  }
  arch_.clear();
  compilers_macros_.clear();
  // The file may be in another maker's language than that of the named GPU.
  const Arch& own = &backend_for(usual) == &native ? usual : *find_arch(native.usual_arch);
  if (std::ranges::any_of(macros_for(own), is_tested)) define(own);
}

CompileJob GpuSource::job_for(const ParamValues& values) const {
  const char* unbuilt = compiler_.backend().is_host ? "" : "#include <gemmlab/plain/add.cpp>\n";
  return {.preamble = parameter_macros(values) + kGemmlabHeaders + unbuilt + compilers_macros_,
          .source = file_.source,
          .file = file_.path,
          .flags = file_.spec.flags,
          .epilogue = include_lines(further_sources_)};
}

void GpuSource::read() {
  if (const std::optional<std::string> error = try_to_read()) {
    throw_compiler_error(
        file_,
        *error + "If it lacks a header or a macro, give the folder with -I, or the macro with -D.",
        compiler_.backend());
  }
}

std::optional<std::string> GpuSource::try_to_read() {
  CompileJob job = job_for(usual_values_);
  job.preamble += kKeepKeywords;
  for (const std::string& call : file_.spec.calls)
    job.epilogue += fmt::format("#line 1 \"{}\"\nstruct {} {{ {}\n;}};\n", kCallFile,
                                name_for_call(call), call);
  preprocessed_ = compiler_.preprocess(job);
  words_ = words_in(file_.source + "\n" + joined(file_.spec.flags.defines, "\n") + "\n" +
                    joined(file_.spec.calls, "\n"));
  for (const std::string& text : contents_of(preprocessed_.own_headers))
    words_.merge(words_in(text));
  outline_ = std::make_unique<Outline>(
      declarations_in(TokenList(preprocessed_.text, file_.path).all()), compiler_.backend().maker);
  return preprocessed_.error;
}

bool GpuSource::add_definitions_for(const Reach& needed) {
  const std::size_t before = further_sources_.size();
  for (const Declaration* declared : needed) {
    if (declared->kind != Declaration::Kind::kPrototype ||
        std::ranges::any_of(outline_->named(declared->name()), &Declaration::is_function))
      continue;
    const std::optional<fs::path> source = source_of(*declared, file_.path);
    if (!source || contains(further_sources_, source->string())) continue;
    spdlog::info("adding {}, which defines {}", fs::proximate(*source).string(), declared->name());
    further_sources_.push_back(*source);
  }
  if (further_sources_.size() == before) return false;
  read();
  return true;
}

std::string GpuSource::place_of(const Declaration& declaration) const {
  return fmt::format(
      "{}:{}",
      declaration.file == file_.path ? file_.typed : fs::proximate(declaration.file).string(),
      declaration.line);
}

std::string GpuSource::text_above(const Declaration& function) const {
  int first = 1;
  for (const Declaration& outer : outline_->declarations()) {
    if (&outer == &function) break;
    if (outer.file == function.file && outer.last_line <= function.line)
      first = std::min(outer.last_line + 1, function.line);
    for (const Declaration& member : outer.members) {
      if (member.file == function.file && member.last_line < function.line)
        first = std::max(first, member.last_line + 1);
    }
  }
  SourceLines lines;
  lines.set(file_.path, split(file_.source, '\n'));
  std::string text;
  for (int line = first; line <= function.body_line; ++line)
    text += lines.at({function.file, line}) + "\n";
  return text;
}

Reach GpuSource::reach_of_call(const std::string& call) const {
  return outline_->reach(Words{name_for_call(call)});
}

BuiltModule GpuSource::build(const std::string& registrations, const ParamValues& values,
                             Words left_out, const BuildTarget& target, bool may_fail) const {
  // Only the macros that the file reads are defined, so that other parameters cause no extra
  // builds.
  ParamValues macros = values;
  macros.insert(usual_values_.begin(), usual_values_.end());
  CompileJob job = job_for(macros_read(words_, macros));
  job.target = target;
  job.epilogue += registrations;
  job.stand_ins = preprocessed_.stand_ins;
  job.left_out = std::move(left_out);
  job.must_link = true;
  if (may_fail) job.failure_depends_on = preprocessed_.headers;
  return compiler_.build(job);
}

}  // namespace gemmlab
