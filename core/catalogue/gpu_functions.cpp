// A user's __global__ functions, and the host functions that launch them.
#include <spdlog/spdlog.h>

#include "catalogue/function_piece.hpp"
#include "catalogue/pieces.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

using Functions = std::vector<const Declaration*>;

std::string signature_help(const Loading& loading) {
  return fmt::format(
      "A kernel or a launcher takes three matrices and their sizes, as in\n"
      "    (A, B, C, n)\n    (A, B, C, m, n, k)\n    (m, n, k, alpha, A, lda, B, ldb, beta, C, "
      "ldc, stream)\n"
      "For anything else, give the call with --call, or start from the variant template {}",
      loading.compiler.installation().shipped("examples/variant_template.hip").string());
}

bool is_free_function(const Declaration& declaration) {
  return declaration.is_function() && declaration.has_return_type && declaration.owner.empty() &&
         !declaration.names.empty() && declaration.name() != "main";
}

// Whether it uses data of its object, which would have to be set up first.
bool needs_its_object(const Declaration& function, const Declaration& type) {
  return std::ranges::any_of(type.members, [&](const Declaration& member) {
    return member.kind == Declaration::Kind::kOther && !member.is_static &&
           function.words.contains(member.name());
  });
}

// The definitions of free functions, and of the public members of classes.
Functions callable_functions(const Outline& outline, bool is_named) {
  Functions found;
  for (const Declaration& declaration : outline.declarations()) {
    if (is_free_function(declaration)) found.push_back(&declaration);
    for (const Declaration& member : declaration.members) {
      if (!member.is_public || !member.has_return_type || member.names.empty() ||
          member.name() == member.owner)
        continue;
      Functions definitions = outline.named(member.name());
      definitions.push_back(&member);
      for (const Declaration* function : definitions) {
        if (function->is_function() && function->owner == member.owner &&
            function->parameters.size() == member.parameters.size() &&
            (is_named || !needs_its_object(*function, declaration)))
          add_once(found, function);
      }
    }
  }
  return found;
}

class Choice {
 public:
  Choice(const GpuSource& source, const BackendTraits& backend)
      : source_(source), file_(source.file()) {
    const std::vector<Declaration>& all = source.outline().declarations();
    const bool has_kernels = std::ranges::any_of(all, &Declaration::is_kernel);
    for (const Declaration* candidate : callable_functions(source.outline(), file_.names_one())) {
      const Declaration& function = *candidate;
      if (source.was_added(function) || !(function.is_kernel || function.runs_on_host)) continue;
      add_once(names_, function.name());
      if (!is_selected(function)) continue;
      if (function.is_kernel) {
        kernels_.push_back(&function);
      } else if (is_launcher(function, has_kernels) || (file_.names_one() && backend.is_host)) {
        launchers_.push_back(&function);
      } else if (file_.names_one()) {
        refusals_.push_back(
            fmt::format("{}: {} launches no kernel, so it cannot run on the {} backend",
                        source.place_of(function), function.name(), backend.name));
      }
    }
  }

  // Launchers come first, so that a launcher wins over a kernel of the same name.
  [[nodiscard]] Functions functions() const {
    Functions all = launchers_;
    all.insert(all.end(), kernels_.begin(), kernels_.end());
    return all;
  }
  [[nodiscard]] Reach reach() const {
    Reach all;
    for (const Declaration* function : functions()) all.merge(source_.outline().reach(*function));
    return all;
  }
  [[nodiscard]] const Strings& names() const { return names_; }
  [[nodiscard]] const Strings& refusals() const { return refusals_; }

 private:
  [[nodiscard]] bool is_selected(const Declaration& function) const {
    if (file_.only.empty()) return true;
    if (!file_.instance.empty() && !function.is_template()) return false;
    const std::string pattern = file_.only.starts_with("::") ? file_.only.substr(2) : file_.only;
    return matches_glob(function.qualified_name(), pattern) ||
           (pattern == file_.only && matches_glob(function.qualified_name(), "*::" + pattern));
  }

  [[nodiscard]] bool is_launcher(const Declaration& function, bool file_has_kernels) const {
    if (function.parameters.size() < 2) return false;
    // Through its class, a member would reach every kernel that another one launches.
    Declaration on_its_own = function;
    on_its_own.words.erase(std::exchange(on_its_own.owner, ""));
    const Reach reach = source_.outline().reach(on_its_own);
    const bool launches = !kernels_among(reach).empty();
    const bool calls_library =
        mentions(reach, "cublas*") || mentions(reach, "rocblas_*") || mentions(reach, "hipblas*");
    if (file_.names_one())
      return launches || calls_library ||
             std::ranges::count(reach, Declaration::Kind::kPrototype, &Declaration::kind) > 0;
    if (!file_.only.empty()) return launches || calls_library;
    // Unless the user names them, skip functions that copy between host and device. They are
    // usually the program's own tests.
    return (launches || (calls_library && !file_has_kernels)) &&
           !mentions(reach, "*HostToDevice") && !mentions(reach, "*DeviceToHost");
  }

  const GpuSource& source_;
  const KernelFile& file_;
  Functions kernels_, launchers_;
  Strings names_, refusals_;
};

// The names of the launchers among `pieces` that launch this kernel.
Strings launchers_of(const Declaration& kernel, const std::vector<Piece>& pieces) {
  Strings names;
  for (const Piece& piece : pieces) {
    if (piece.kernel.execution == Execution::kOwnLaunch && piece.reach.contains(&kernel))
      names.push_back(piece.kernel.name);
  }
  return names;
}

// Functions of the same name in several namespaces are listed under their qualified names.
bool needs_namespace(const Declaration& function, const Functions& chosen) {
  return std::ranges::any_of(chosen, [&](const Declaration* other) {
    return other->name() == function.name() && other->is_kernel == function.is_kernel &&
           other->qualified_name() != function.qualified_name();
  });
}

std::vector<Piece> pieces_of(const Choice& choice, const GpuSource& source, const Wishes& wishes,
                             Strings& refusals) {
  const KernelFile& file = source.file();
  const Functions chosen = choice.functions();
  std::vector<Piece> pieces;
  for (const Declaration* function : chosen) {
    const Strings launchers = function->is_kernel ? launchers_of(*function, pieces) : Strings();
    // A template kernel runs only through its launcher, which knows its arguments and its launch.
    if (!launchers.empty() && function->is_template()) continue;
    // Helpers take fewer parameters than any product does.
    const bool may_be_product =
        function->parameters.size() >= 4 || (function->is_kernel && function->file == file.path);
    const bool is_worth_a_word = !file.only.empty() || (launchers.empty() && may_be_product);
    std::variant<Piece, std::string> made = piece_for(*function, source, wishes);
    if (const std::string* refusal = std::get_if<std::string>(&made)) {
      if (is_worth_a_word) refusals.push_back(*refusal);
      continue;
    }
    Piece& piece = pieces.emplace_back(std::get<Piece>(std::move(made)));
    if (needs_namespace(*function, chosen) || !function->owner.empty())
      piece.kernel.name =
          function->qualified_name() + (function->is_template() ? file.instance : "");
    piece.kernel.invocation.launched_by = launchers;
    piece.reports_refusal = is_worth_a_word;
  }
  return pieces;
}

// Drops a kernel that has the name and type of a launcher, and keeps in `launched_by` only the
// launchers that can run here.
void settle(std::vector<Kernel>& kernels) {
  std::set<std::pair<std::string, std::optional<ElementType>>> seen;
  Strings launchers;
  std::erase_if(kernels, [&](const Kernel& kernel) {
    return !seen.emplace(kernel.name, kernel.dtype).second;
  });
  for (Kernel& kernel : kernels) {
    if (kernel.execution == Execution::kOwnLaunch && kernel.absence.empty())
      launchers.push_back(kernel.name);
    std::erase_if(kernel.invocation.launched_by,
                  [&](const std::string& name) { return !contains(launchers, name); });
  }
}

}  // namespace

std::vector<Kernel> load_gpu_functions(const KernelFile& file, const Loading& loading) {
  const auto source = std::make_shared<GpuSource>(file, loading);
  while (source->add_definitions_for(Choice(*source, loading.backend()).reach())) {
  }
  const Choice choice(*source, loading.backend());
  Strings refusals = choice.refusals();
  BuiltPieces built =
      build_pieces(source, pieces_of(choice, *source, loading.wishes, refusals), loading);
  std::ranges::move(built.refusals, std::back_inserter(refusals));
  settle(built.kernels);
  if (!built.kernels.empty()) {
    if (!refusals.empty()) spdlog::warn("left out:\n{}", joined(refusals, "\n"));
    return built.kernels;
  }
  if (!refusals.empty())
    throw InputError("{}\n{}", joined(refusals, "\n"), signature_help(loading));
  if (!file.only.empty() && !choice.names().empty())
    throw InputError("{} has no kernel or launcher {}{}", file.typed,
                     shown(file.only + file.instance), suggestion(file.only, choice.names()));
  // A syntax error may be what hides its functions.
  if (const BuiltModule whole =
          source->build("", {}, source->outline().unneeded({}, true), {}, true);
      whole.path.empty())
    throw_compiler_error(file, whole.log, loading.backend());
  throw InputError("{} defines no __global__ function, and no launcher, that gemmlab can run. {}",
                   file.typed, signature_help(loading));
}

}  // namespace gemmlab
