// The kernels' own time models, as functions for fit-models.py.
#include <cstring>

#include "../variants/gemm/models/complex.hpp"
#include "../variants/gemm/models/direct.hpp"
#include "../variants/gemm/models/int8.hpp"
#include "../variants/gemm/models/wgmma.hpp"

namespace {

// As the class Row in fit-models.py.
struct Row {
  int kernel, value_bytes;
  int m, n, k, pad;
  int a_by_columns, b_by_columns;  // C is row-major
  int multiprocessors, copy_gbs;
  int values[4], parts;
};

template <class T, class Use>
void with_model_in(const Row& row, const models::Constants& constants, Use use) {
  const gemmlab::GemmLayout layout(row.a_by_columns != 0, row.b_by_columns != 0, false);
  const gemmlab::LayoutShape shape{
      {row.m, row.n, row.k, (layout.a_by_columns ? row.m : row.k) + row.pad,
       (layout.b_by_columns ? row.k : row.n) + row.pad, row.n + row.pad},
      layout};
  const models::Card card{row.multiprocessors, 1e9 * row.copy_gbs, 1, constants};
  switch (row.kernel) {
    case 0:
      return use(models::Direct<T>(shape, card));
    case 1:
      return use(models::Hopper<T>(shape, card));
    case 2:
      return use(models::Int8<T>(shape, card));
    case 3:
      return use(models::Wgmma(shape, card));
    default:
      return use(models::Complex<gemmlab::Complex<double>>(shape, card));
  }
}

template <class Use>
void with_model(const Row& row, const models::Constants& constants, Use use) {
  row.value_bytes == 8 ? with_model_in<double>(row, constants, use)
                       : with_model_in<float>(row, constants, use);
}

}  // namespace

extern "C" int constant_count() { return sizeof(models::Constants) / sizeof(double); }

// A row that names no way of its kernel gets an infinite time.
extern "C" void model_seconds(const double* numbers, const void* rows, int count, double* seconds) {
  models::Constants constants;
  std::memcpy(static_cast<void*>(&constants), numbers, sizeof constants);
  for (int i = 0; i < count; ++i) {
    const Row& row = static_cast<const Row*>(rows)[i];
    seconds[i] = INFINITY;
    with_model(row, constants, [&]<class Model>(const Model& model) {
      for (std::size_t form = 0; form < Model::kForms; ++form) {
        const auto values = Model::values_of(form);
        if (std::equal(values.begin(), values.end(), row.values))
          seconds[i] = model.way(form, row.parts).cycles / models::kCyclesASecond;
      }
    });
  }
}

// Calls `take` with the row for each way that the search weighs.
extern "C" void list_ways(const void* given, void (*take)(const void* way)) {
  Row row = *static_cast<const Row*>(given);
  with_model(row, {}, [&]<class Model>(const Model& model) {
    for (std::size_t form = 0; form < Model::kForms; ++form) {
      std::ranges::copy(Model::values_of(form), row.values);
      for (const int parts : model.parts_to_try(form)) {
        row.parts = parts;
        take(&row);
      }
    }
  });
}
