#include "catalogue/pieces.hpp"

#include <spdlog/spdlog.h>

#include "support/fingerprint.hpp"
#include "support/parallel.hpp"

namespace gemmlab {
namespace {

constexpr std::size_t kMostErrorsShown = 3;

// How much of the file an attempt compiles.
enum class Extent : std::uint8_t {
  kPortable,  // the group, and all else that this platform should be able to build
  kGroup,
  kAlone
};

// A piece in one element type.
struct Instance {
  const Piece* piece;
  ElementType type;
  std::string foreign;  // what it uses that the platform lacks; equal texts form a group
  bool is_fallback = false;
  Extent extent = Extent::kPortable;
  BuiltModule module = {};
  std::string only_c_dtype = {};  // if it compiles with just one of the types of C
  std::string log_of_rest = {};   // set if only code outside its group failed to compile
};

class Batch : public std::enable_shared_from_this<Batch> {
 public:
  Batch(std::shared_ptr<const GpuSource> source, std::vector<Piece> pieces, Strings c_dtypes)
      : source_(std::move(source)), pieces_(std::move(pieces)), c_dtypes_(std::move(c_dtypes)) {
    for (const Piece& piece : pieces_) {
      const std::string foreign = source_->outline().foreign_in(piece.reach, false);
      for (const ElementType type : piece.types) instances_.push_back({&piece, type, foreign});
      for (const ElementType type : piece.other_types) {
        if (foreign.empty() && std::ranges::count(piece.types, type) == 0)
          instances_.push_back({&piece, type, foreign, true, Extent::kAlone});
      }
    }
  }

  BuiltPieces load(const Loading& loading) {
    const ParamSweeps& sweeps = loading.wishes.params;
    parallel_each(instances_.size(), [&](std::size_t at) {
      if (!instances_[at].is_fallback) build_first(instances_[at], sweeps);
    });
    for (Instance& instance : instances_) {
      if (instance.is_fallback && !is_built(*instance.piece)) build_first(instance, sweeps);
    }
    BuiltPieces built;
    for (const Piece& piece : pieces_)
      is_built(piece) ? add_built(piece, built, loading) : add_unbuilt(piece, built, loading);
    const auto rest = std::ranges::find_if(
        instances_, [](const Instance& one) { return !one.log_of_rest.empty(); });
    if (rest != instances_.end())
      spdlog::warn(
          "a part of {} that these kernels do not need does not compile for {}, and is left "
          "out:\n{}",
          source_->file().typed, loading.backend().name,
          first_errors(rest->log_of_rest, kMostErrorsShown));
    return built;
  }

 private:
  [[nodiscard]] static bool is_together(const Instance& one, const Instance& other, Extent extent) {
    return &one == &other ||
           (extent != Extent::kAlone && !other.is_fallback && one.foreign == other.foreign);
  }
  [[nodiscard]] bool has_company(const Instance& instance) const {
    return std::ranges::count_if(instances_, [&](const Instance& other) {
             return is_together(instance, other, Extent::kGroup);
           }) > 1;
  }
  [[nodiscard]] bool is_built(const Piece& piece) const {
    return std::ranges::any_of(instances_, [&](const Instance& one) {
      return one.piece == &piece && !one.module.path.empty();
    });
  }
  [[nodiscard]] std::string entry_of(const Instance& instance) const {
    return fmt::format("entry_{}_{}", instance.piece - pieces_.data(), instance.type.name());
  }

  [[nodiscard]] BuiltModule attempt(const Instance& instance, const ParamValues& values,
                                    Extent extent, const BuildTarget& target, bool may_fail) const {
    Reach needed;
    std::string registrations;
    for (const Instance& member : instances_) {
      if (!is_together(instance, member, extent)) continue;
      needed.insert(member.piece->reach.begin(), member.piece->reach.end());
      ParamValues own = values;
      for (const Param& param : member.piece->kernel.params)
        own.try_emplace(param.name, param.default_value);
      std::set<std::string> types_of_c;
      for (const std::string& c_dtype : c_dtypes_) {
        if (extent == Extent::kAlone && !instance.only_c_dtype.empty() &&
            instance.only_c_dtype != c_dtype)
          continue;
        const TypeNames names = member.piece->names_for(member.type, c_dtype);
        const std::string entry = entry_of(member);
        if (types_of_c.insert(names.c).second)
          registrations +=
              member.piece->registration(entry, entry + "_" + names.type_of_c.name(), own, names);
      }
    }
    BuiltModule built = source_->build(
        registrations, values, source_->outline().unneeded(needed, extent == Extent::kPortable),
        target, may_fail);
    for (const std::string& call : instance.piece->kernel.spec.calls)
      built.code_hash = content_hash(built.code_hash + call);
    return built;
  }

  // Finds the largest extent of the file with which the instance compiles. If there is none, it
  // tries further values of the parameters.
  void build_first(Instance& instance, const ParamSweeps& sweeps) const {
    constexpr std::size_t kMostValues = 8;
    const std::vector<ParamValues> all = combinations(instance.piece->kernel, sweeps);
    const bool is_doubtful = !instance.foreign.empty() || !instance.piece->other_types.empty();
    std::vector<Extent> extents{Extent::kAlone};
    if (!instance.is_fallback && has_company(instance))
      extents.insert(extents.begin(), Extent::kGroup);
    if (!instance.is_fallback && instance.foreign.empty())
      extents.insert(extents.begin(), Extent::kPortable);
    for (const ParamValues& values : std::span(all).first(std::min(all.size(), kMostValues))) {
      std::string log_of_more;
      for (const Extent extent : extents) {
        const BuiltModule built =
            attempt(instance, values, extent, {}, extent != Extent::kAlone || is_doubtful);
        if (!built.path.empty()) {
          instance.module = built;
          instance.extent = extent;
          if (extent == Extent::kGroup || !has_company(instance))
            instance.log_of_rest = log_of_more;
          return;
        }
        if (extent == Extent::kPortable) log_of_more = built.log;
        if (extent == Extent::kAlone && instance.module.log.empty()) instance.module = built;
      }
    }
    if (c_dtypes_.size() == 1 || !instance.type.has_wider_sums()) return;
    instance.extent = Extent::kAlone;
    for (const std::string& c_dtype : c_dtypes_) {
      instance.only_c_dtype = c_dtype;
      const BuiltModule built = attempt(instance, all.front(), Extent::kAlone, {}, true);
      if (built.path.empty()) continue;
      instance.module = built;
      return;
    }
  }

  [[nodiscard]] BuiltModule build(const Instance& instance, const ParamValues& values,
                                  const BuildTarget& target) const {
    if (instance.extent != Extent::kAlone && target.device_arch.empty()) {
      BuiltModule built = attempt(instance, values, instance.extent, target, has_company(instance));
      if (!built.path.empty() || !has_company(instance)) return built;
    }
    return attempt(instance, values, Extent::kAlone, target, false);
  }

  void add_built(const Piece& piece, BuiltPieces& built, const Loading& loading) {
    for (const Instance& instance : instances_) {
      if (instance.piece != &piece || instance.module.path.empty()) continue;
      const std::vector<Kernel> found = loading.kernels_in(instance.module);
      const Kernel& registered =
          found.at(std::ranges::find(found, entry_of(instance), &Kernel::name) - found.begin());
      Kernel kernel = piece.kernel;
      kernel.entry = registered.name;
      kernel.dtype = registered.dtype;
      kernel.dtypes_of_c = registered.dtypes_of_c;
      kernel.layouts = registered.layouts;
      kernel.signature = registered.signature;
      kernel.module = instance.module;
      kernel.build = [batch = shared_from_this(), &instance](const ParamValues& values,
                                                             const BuildTarget& target) {
        return batch->build(instance, values, target);
      };
      if (piece.names_for(kernel.dtype.value_or(ElementType()), "").has_wide_bias)
        kernel.usual.bias_dtype = "f32";
      const std::string refusal = piece.complete ? piece.complete(kernel) : "";
      if (!source_->arch().empty()) kernel.added_limits.archs = {source_->arch()};
      if (refusal.empty()) built.kernels.push_back(std::move(kernel));
      if (!refusal.empty() && piece.reports_refusal) add_once(built.refusals, refusal);
    }
  }

  void add_unbuilt(const Piece& piece, BuiltPieces& built, const Loading& loading) const {
    const auto first = std::ranges::find(instances_, &piece, &Instance::piece);
    const std::string log = first == instances_.end() ? "" : first->module.log;
    const std::string error = first_error(log);
    const bool others_run =
        std::ranges::any_of(pieces_, [&](const Piece& other) { return is_built(other); });
    // An unknown name that looks like a GPU built-in may also be a typing mistake. So it is blamed
    // on the backend only if other pieces of the file compile.
    const bool lacks_word =
        others_run && source_->file().native_backend != &loading.backend() &&
        std::ranges::any_of(words_in(replaced(error, "'", " ")), [&](const std::string& word) {
          return is_platform_word(word) && source_->words().contains(word) &&
                 source_->outline().named(word).empty();
        });
    const bool lacks_emulation = loading.backend().is_host &&
                                 std::ranges::any_of(words_of_complaint(error), is_partly_emulated);
    Kernel kernel = piece.kernel;
    const ElementType type = piece.types.front();
    kernel.dtype = type;
    const TypeNames names = piece.names_for(type, c_dtypes_.front());
    kernel.dtypes_of_c = {names.type_of_c};
    const std::string partial = source_->outline().foreign_in(piece.reach, true);
    const std::string foreign = source_->outline().foreign_in(piece.reach, false);
    if (!foreign.empty()) {
      kernel.absence = absence_for(foreign, loading);
    } else if (lacks_word || lacks_emulation || (others_run && !partial.empty())) {
      kernel.absence =
          fmt::format("the {} backend cannot build it: {}", loading.backend().name, error);
    } else if (others_run && piece.is_optional) {
      return add_once(built.refusals, fmt::format("{} does not compile: {}", kernel.name, error));
    } else if (others_run && loading.wishes.on_error != OnError::kStop) {
      kernel = as_faulty(
          kernel, Cause::kCompileError,
          fmt::format("it does not compile for {}:\n{}", loading.backend().name, trimmed(log)));
    } else {
      throw_compiler_error(
          source_->file(),
          log + (partial.empty() ? "" : "Here gemmlab has only a part of " + partial + "."),
          loading.backend());
    }
    built.kernels.push_back(std::move(kernel));
  }

  std::shared_ptr<const GpuSource> source_;
  std::vector<Piece> pieces_;
  Strings c_dtypes_;
  std::vector<Instance> instances_;
};

}  // namespace

BuiltPieces build_pieces(const std::shared_ptr<const GpuSource>& source, std::vector<Piece> pieces,
                         const Loading& loading) {
  return std::make_shared<Batch>(source, std::move(pieces), loading.wishes.c_dtypes)->load(loading);
}

}  // namespace gemmlab
