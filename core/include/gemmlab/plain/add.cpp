// Turns the description of a user's function into a variant. Most of a small file's compile time
// would go into this, so the cpu backend has it built already. Other backends compile it with the
// user's file.
#include <gemmlab/plain.hpp>

namespace gemmlab::plain {
namespace {

class KeptArguments final : public Kept {
 public:
  void* address_of(const void* scalar, std::size_t bytes, bool is_beta) override {
    Scalar& own = scalars_.at(is_beta ? 1 : 0);
    const std::string_view wanted(static_cast<const char*>(scalar), bytes);
    if (!own.place) own.place = managed(sizeof(Complex<double>));
    if (own.written != wanted) {
      check(hipDeviceSynchronize());
      std::memcpy(own.place.get(), scalar, bytes);
      own.written = wanted;
    }
    return own.place.get();
  }

  void* list_of(int operand, void* first, std::int64_t bytes_apart, int count) override {
    std::shared_ptr<void>& list = lists_.at(operand);
    if (std::exchange(firsts_.at(operand), first) == first) return list.get();
    list = managed(count * sizeof(void*));
    for (int i = 0; i < count; ++i)
      static_cast<void**>(list.get())[i] = static_cast<char*>(first) + i * bytes_apart;
    return list.get();
  }

 private:
  struct Scalar {
    std::shared_ptr<void> place;
    std::string written;  // Reading the place itself would move it to the host.
  };

  static std::shared_ptr<void> managed(std::size_t bytes) {
    void* memory = nullptr;
    check(hipMallocManaged(&memory, bytes), "allocating its arguments");
    return {memory, [](void* owned) { static_cast<void>(hipFree(owned)); }};
  }

  std::array<Scalar, 2> scalars_;
  std::array<std::shared_ptr<void>, 3> lists_;
  std::array<void*, 3> firsts_ = {};
};

}  // namespace
}  // namespace gemmlab::plain

bool gemmlab::plain::add(Module& owner, const Description& described) {
  VariantInfo info{.name = described.name, .has_own_activation = true};
  info.signature.assign(described.kinds.begin(), described.kinds.end());
  if (described.returns_tensor) info.signature.push_back(ParameterKind::kReturnedTensor);
  const auto factory = [names = std::vector(described.names), run = described.run,
                        target = described.target, is_kernel = described.is_kernel,
                        returns_tensor = described.returns_tensor](const Product& planned,
                                                                   const Params& params) {
    const auto argument_at = [&](std::size_t place) {
      return static_cast<Argument>(params[binding::argument(place)]);
    };
    std::vector<Bound> bound;
    for (const char* name : names) {
      const Argument argument = argument_at(bound.size());
      bound.push_back({argument, argument == Argument::kSetting ? params[name] : 0});
    }
    Plan plan{.target = target,
              .returns_c = returns_tensor && argument_at(names.size()) == Argument::kC,
              .has_batch_axis = params.all().contains(binding::kHasBatchAxis)};
    if (is_kernel) {
      const int tile = params["tile"], arrays = params[binding::kSharedArrays];
      const double of_arrays = 1.0 * arrays * tile * tile * planned.a.type.bytes();
      plan.block = dim3(params["block"], params["block"]);
      plan.grid = cover(planned.shape(), dim3(tile, tile));
      if (params[binding::kBatchOnGrid] != 0) plan.grid.z = planned.batch_count;
      if (plan.grid.z > kMostGridRows)
        throw Declined("a guessed grid holds at most 65535 matrices");
      plan.shared_bytes =
          arrays < 0 ? params["shared"] : static_cast<int>(std::min<double>(of_arrays, INT32_MAX));
      // It must not take away what the kernel's own launcher has asked for.
      hipFuncAttributes allowed{};
      if (plan.shared_bytes > 0)
        check(hipFuncGetAttributes(&allowed, reinterpret_cast<const void*>(target)));
      if (plan.shared_bytes > allowed.maxDynamicSharedSizeBytes)
        allow_dynamic_shared(target, plan.shared_bytes);
    }
    return ErasedLaunch{
        .run =
            [=, kept = std::make_shared<KeptArguments>()](const void* product, void* stream) {
              run({*static_cast<const Product*>(product), static_cast<hipStream_t>(stream), *kept,
                   bound.data(), plan});
            },
        .report = {},
        .synchronises = params[binding::kSynchronises] != 0,
        .on_default_stream = params[binding::kOnDefaultStream] != 0,
        .may_synchronise = !is_kernel};
  };
  detail::add_variant(owner, std::move(info), described.operands, "", factory);
  return true;
}
