// Turns the description of a user's function into a variant. Most of a small file's compile time
// would go into this, so the cpu backend has it built already. Other backends compile it with the
// user's file.
#include <gemmlab/plain.hpp>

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
            [=, kept = std::make_shared<Kept>()](const void* product, void* stream) {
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
