#include "catalogue/signature.hpp"

#include <gmock/gmock.h>

namespace gemmlab {
namespace {

// A mark before each name gives its kind: & an input, * a pointer, . a real, and none an integer.
std::string bound(const std::string& parameters, bool is_kernel = false) {
  Signature signature{.is_kernel = is_kernel};
  for (const std::string& word : split(parameters, ' ')) {
    const std::map<char, ParameterKind> marks{
        {'&', ParameterKind::kInput}, {'*', ParameterKind::kPointer}, {'.', ParameterKind::kReal}};
    const bool is_marked = marks.contains(word[0]);
    signature.names.push_back(word.substr(is_marked ? 1 : 0));
    signature.kinds.push_back(is_marked ? marks.at(word[0]) : ParameterKind::kInteger);
  }
  const Binding binding = binding_for(signature, {});
  Strings names;
  for (const Argument argument : binding.arguments) names.push_back(name_of(argument));
  return binding.doubt.empty() ? joined(names, " ") : "refused";
}

TEST(Signatures, GoByNamesInAnyOrder) {
  const std::map<std::string, std::string> meanings{
      {"*A *B *C M K N", "A B C m k n"},
      {"*matC *d_B *devA N", "C B A n"},
      {"m n k &alpha &A lda &B ldb &beta *C ldc", "m n k alpha A lda B ldb beta C ldc"},
      {".beta .alpha *a_ptr *b_ptr *c_ptr size_k size_m size_n", "beta alpha A B C k m n"},
      {"*y &x &w rows inner cols", "C A B m k n"},
      {"*A &B &C n", "C A B n"},
      {"*d_M *d_N *d_P Width", "A B C n"},
      {"*A *B *C numARows numAColumns numBRows numBColumns numCRows numCColumns",
       "A B C m k k n m n"},
      {"*A *B *C rowsA colsA colsB strideA strideB strideC", "A B C m k n lda ldb ldc"},
      {"*C *A *B hA wA wB", "C A B m k n"},
      {"*a *b *c *d m_ld n_ld k_ld .alpha .beta", "A B C C m n k alpha beta"}};
  for (const auto& [parameters, arguments] : meanings) {
    EXPECT_EQ(bound(parameters), arguments) << parameters;
    EXPECT_EQ(bound(parameters, true), arguments) << parameters;
  }
}

TEST(Signatures, ShowBatchesAndLayers) {
  const std::map<std::string, std::string> meanings{
      {"m n k &A strideA &B strideB *C strideC batchCount",
       "m n k A stride_a B stride_b C stride_c batch_count"},
      {"&A lda strideA &B ldb strideB *C ldc strideC m n k",
       "A lda stride_a B ldb stride_b C ldc stride_c m n k"},
      {"&a &b *c B M N K batch_stride_a batch_stride_b batch_stride_c",
       "A B C batch_count m n k stride_a stride_b stride_c"},
      {"&A &B *C num_batches n", "A B C batch_count n"},
      {"&A &B *C M N K batch_size", "A B C m n k batch_count"},
      {"&A &B *C batch N K", "A B C m n k"},
      {"&weight &bias &input *output batch_size in_features out_features", "B bias A C m k n"},
      {"*y *W *x *b M N K", "C B A bias m n k"},
      {"&A &B &d_bias *C M N K has_bias", "A B bias C m n k has_bias"}};
  for (const auto& [parameters, arguments] : meanings) {
    EXPECT_EQ(bound(parameters), arguments) << parameters;
    EXPECT_EQ(bound(parameters, true), arguments) << parameters;
  }
  EXPECT_EQ(bound("*X *Y *Z n", true), "A B C n");
}

TEST(Signatures, OnlyAKernelGoesByPositionOrByItsGrid) {
  const std::map<std::string, std::string> meanings{
      {"*p *q *r x y z", "A B C m n k"},
      {"&A &B *C m n p", "A B C m n k"},
      {"i j l .s &x &y .t *z", "m n k alpha A B beta C"},
      {"i j l s &x &y t *z", "m n k alpha A B beta C"},
      {"*C *A *B wA wB", "C A B k n"}};
  for (const auto& [parameters, arguments] : meanings) {
    EXPECT_EQ(bound(parameters), "refused") << parameters;
    EXPECT_EQ(bound(parameters, true), arguments) << parameters;
  }
}

TEST(Signatures, AnythingUnknownIsRefused) {
  for (const char* parameters : {"*A *B *C", "*A *B n", "*A *B *C m n", "*A *B *C *work m n k",
                                 "*A *B *C m n k mode", "*A *B *C n .scale"})
    EXPECT_EQ(bound(parameters, true), "refused") << parameters;
}

}  // namespace
}  // namespace gemmlab
