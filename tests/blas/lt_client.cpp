// Calls cublasLtMatmul once for each word, on the host's memory, and prints its status and D. The
// descriptors are those of the real library, which need no GPU.
#include <cublasLt.h>

#include <array>
#include <iostream>
#include <string>

namespace {

class Client {
 public:
  explicit Client(std::string word) : word_(std::move(word)) {}

  // A is 2 x 3 as it is multiplied, and B is 3 x 2.
  void call() {
    const cudaDataType type = has("complex") ? CUDA_C_64F : has("fp8") ? CUDA_R_16BF : CUDA_R_64F;
    const cudaDataType of_operands = has("fp8") ? CUDA_R_8F_E4M3 : type;
    cublasLtMatmulDescCreate(&operation_,
                             has("fp8")        ? CUBLAS_COMPUTE_32F
                             : has("pedantic") ? CUBLAS_COMPUTE_64F_PEDANTIC
                                               : CUBLAS_COMPUTE_64F,
                             has("fp8") ? CUDA_R_32F : type);
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_C);
    set_options();
    const std::array<double, 12> a{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
        b{1, 0, 1, 0, -1, 0, 1, 0, 1, 0, 1, 0};
    std::array<double, 8> d{1, 1, 1, 1, 1, 1, 1, 1}, other = d;
    const std::array<double, 2> alpha{1, 0}, beta{has("adds") ? 2.0 : 0.0, 0};
    const int status =
        cublasLtMatmul(reinterpret_cast<cublasLtHandle_t>(this), operation_, alpha.data(), a.data(),
                       layout(of_operands, 3, 2), b.data(), layout(of_operands, 3, 2), beta.data(),
                       has("apart") ? other.data() : d.data(), layout(type, 2, 2), d.data(),
                       layout(type, 2, 2), nullptr, nullptr, 0, nullptr);
    std::cout << status;
    for (int i = 0; i < 4; ++i) std::cout << ' ' << d.at(i);
    std::cout << '\n';
  }

 private:
  [[nodiscard]] bool has(const char* part) const { return word_.find(part) != std::string::npos; }

  template <class Value>
  void set(cublasLtMatmulDescAttributes_t attribute, Value value) {
    cublasLtMatmulDescSetAttribute(operation_, attribute, static_cast<const void*>(&value),
                                   sizeof value);
  }

  void set_options() {
    if (has("bias")) {
      set(CUBLASLT_MATMUL_DESC_EPILOGUE, has("relu")       ? CUBLASLT_EPILOGUE_RELU_BIAS
                                         : has("gradient") ? CUBLASLT_EPILOGUE_BGRADA
                                                           : CUBLASLT_EPILOGUE_BIAS);
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias_.data());
    }
    if (has("gelu")) set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU);
    if (has("device")) set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE);
    if (has("lower")) set(CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLAS_FILL_MODE_LOWER);
    if (has("limited")) set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 64);
    if (has("scaled")) set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, bias_.data());
  }

  cublasLtMatrixLayout_t layout(cudaDataType type, int rows, int columns) {
    cublasLtMatrixLayout_t made = nullptr;
    cublasLtMatrixLayoutCreate(&made, type, rows, columns, has("rows") ? columns : rows);
    const cublasLtOrder_t order = has("rows")    ? CUBLASLT_ORDER_ROW
                                  : has("tiled") ? CUBLASLT_ORDER_COL32
                                                 : CUBLASLT_ORDER_COL;
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
    const std::int64_t planes = has("planar") ? 64 : 0;
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, &planes,
                                     sizeof planes);
    return made;
  }

  std::string word_;
  cublasLtMatmulDesc_t operation_ = nullptr;
  std::array<double, 2> bias_{10, 2};
};

}  // namespace

int main(int count, char** words) {
  for (int i = 1; i < count; ++i) Client(words[i]).call();
}
