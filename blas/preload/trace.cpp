#include "trace.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <vector>

namespace gemmlab::blas {
namespace {

namespace fs = std::filesystem;

// The runner's limits: the size of a config, the range of a scalar, the padding of a row, and the
// length of a batch.
constexpr std::size_t kMostCasesWritten = 1500;
constexpr double kLargestScalar = 1e9, kSmallestScalar = 1e-20;
constexpr std::int64_t kMostPadding = 1 << 20;
constexpr int kLongestBatch = 1 << 28;

constexpr std::size_t kMostCasesKept = 100'000;
constexpr std::size_t kCasesWrittenAtOnce = 64;
constexpr std::chrono::seconds kBetweenWrites(1);

std::string scalar_key(const char* name, double value, ElementType type) {
  const double size = std::fabs(value);
  const bool is_in_range = size == 0 || (size >= kSmallestScalar && size <= kLargestScalar);
  if (!is_in_range) return {};
  std::array<char, 32> text{};
  type.part().visit([&]<class T>(T /*element*/) {
    std::to_chars(text.begin(), text.end(), static_cast<SumOf<T>>(value + 0.0));
  });
  return std::string(", ") + name + ": " + text.data();
}

std::string keys_of_extras(const Product& product) {
  std::string keys;
  if (product.a.is_conjugated || product.b.is_conjugated)
    keys += std::string(", conjugate: ") + (product.a.is_conjugated ? "a" : "") +
            (product.b.is_conjugated ? "b" : "");
  if (product.has_bias()) keys += product.bias.row_stride != 0 ? ", bias: m" : ", bias: n";
  if (product.activation != Activation::kNone)
    keys +=
        std::string(", activation: ") + kActivationNames.at(static_cast<int>(product.activation));
  const Scales& scales = product.scale_a.exist() ? product.scale_a : product.scale_b;
  if (!scales.exist() || product.batch_count > 1) return keys;
  return keys + ", scales: " +
         (scales.is_single()        ? "tensor"
          : scales.change_along_k() ? "block, scale_layout: cublas"
                                    : "row");
}

std::string keys_of(Product product, const CallTrace::Kind& kind) {
  using std::to_string;
  // In a config it is B whose scales cover whole blocks.
  if (product.scale_a.lines == Scales::kBlock) product = product.transposed();
  const auto [m, n, k] = std::array{product.m, product.n, product.k};
  std::string keys = "shape: " + to_string(m) + "x" + to_string(n) + "x" + to_string(k) +
                     ", layout: " + product.layout().name() + ", dtype: " + product.a.type.name();
  if (product.c.type != product.a.type) keys += ", c_dtype: " + product.c.type.name();
  if (kind.allows_tf32) keys += ", precision: tf32";
  if (kind.has_scalars)
    keys += scalar_key("alpha", product.alpha, product.sum) +
            scalar_key("beta", product.beta, product.sum);
  if (product.alpha_imag != 0) keys += scalar_key("alpha_imag", product.alpha_imag, product.sum);
  if (product.beta_imag != 0) keys += scalar_key("beta_imag", product.beta_imag, product.sum);
  keys += keys_of_extras(product);
  const auto add_pad = [&](const char* name, std::int64_t pad) {
    if (pad > 0 && pad <= kMostPadding)
      keys.append(", ").append(name).append(": " + to_string(pad));
  };
  const std::int64_t of_a = product.a.pitch() - (product.a.by_columns() ? m : k);
  const std::int64_t of_b = product.b.pitch() - (product.b.by_columns() ? k : n);
  const std::int64_t of_c = product.c.pitch() - (product.c.by_columns() ? m : n),
                     of_all = std::min({of_a, of_b, of_c});
  add_pad("pad", of_all);
  add_pad("pad_a", of_a - of_all);
  add_pad("pad_b", of_b - of_all);
  add_pad("pad_c", of_c - of_all);
  if (product.batch_count == 1) return keys;
  keys += ", batch_count: " + to_string(std::min(product.batch_count, kLongestBatch));
  if (product.c.is_listed) return keys;
  add_pad("batch_gap", product.c.batch_stride - product.c.span(m, n));
  if (product.a.batch_stride == 0) return keys + ", broadcast: a";
  return product.b.batch_stride == 0 ? keys + ", broadcast: b" : keys;
}

}  // namespace

void CallTrace::add(const Call& call, const Kind& kind) {
  const std::string keys = keys_of(call.product, kind);
  const bool is_new = !cases_.contains(keys);
  if (cases_.size() < kMostCasesKept || !is_new) {
    Tally& tally = cases_[keys];
    ++tally.count;
    tally.operations += (call.product.sum.is_complex() ? 8.0 : 2.0) * call.product.m *
                        call.product.n * call.product.k * call.product.batch_count;
  } else {
    ++calls_not_kept_;
  }
  if ((is_new && cases_.size() <= kCasesWrittenAtOnce) ||
      std::chrono::steady_clock::now() - written_ > kBetweenWrites)
    write();
}

// A file that is there is kept. It may be an earlier run's, or another process's of this run.
void CallTrace::claim_file() {
  const auto claim = [](const fs::path& path) {
    std::FILE* made = std::fopen(path.c_str(), "wx");
    if (made == nullptr && errno != EEXIST)
      throw std::runtime_error("cannot write " + path.string() + ": " + std::strerror(errno));
    if (made == nullptr) return false;
    std::fputs("# A trace is on its way.\n", made);
    std::fclose(made);
    return true;
  };
  has_file_ = true;
  if (claim(file_)) return;
  if (!fs::is_regular_file(fs::symlink_status(file_)))
    throw std::runtime_error(file_.string() + " is not a plain file");
  if (fs::is_empty(file_)) return;
  const fs::path taken = file_;
  for (int number = 2; !claim(file_); ++number)
    file_ = fs::path(taken).replace_extension(std::to_string(number) + taken.extension().string());
  std::fprintf(stderr, "gemmlab: %s is kept, and this trace goes to %s\n", taken.c_str(),
               file_.c_str());
}

void CallTrace::write() {
  if (cases_.empty()) return;
  if (!has_file_) claim_file();
  std::vector<std::pair<std::string_view, Tally>> sorted(cases_.begin(), cases_.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& entry) { return entry.second.operations; });
  std::int64_t left_out = calls_not_kept_;
  const fs::path draft = file_.string() + "." + std::to_string(getpid()) + ".part";
  std::ofstream out(draft);
  out << "# A program's GEMM calls, with the most work first. To time them:\n"
         "#   runner --config THIS_FILE --variant matmul_auto,vendor\ncases:\n";
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    const auto& [keys, tally] = sorted[at];
    if (at < kMostCasesWritten) {
      out << "  - {" << keys << ", count: " << tally.count << "}\n";
    } else {
      left_out += tally.count;
    }
  }
  if (left_out > 0) out << "# " << left_out << " more calls are left out.\n";
  out.close();
  if (!out) throw std::runtime_error("cannot write " + draft.string());
  fs::rename(draft, file_);
  written_ = std::chrono::steady_clock::now();
}

}  // namespace gemmlab::blas
