/* What a user's host function is registered with. It is valid as C and as C++, and
   backends/cpu/functions.cpp defines its functions. */
#pragma once

struct GemmlabHostCall {
  long m, n, k, lda, ldb, ldc;
  double alpha, beta;
  void *A, *B, *C; /* NOLINT(readability-identifier-naming): as in --call */
  void *bias, *A_array, *B_array, *C_array; /* NOLINT(readability-identifier-naming) */
  long stride_a, stride_b, stride_c, batch_count, has_bias;
  int a_by_columns, b_by_columns, c_by_columns;
  double alpha_imag, beta_imag;
  int conjugates_a, conjugates_b;
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* `slot` belongs to the file, and starts as null. */
void* gemmlab_function_module(void** slot);
void gemmlab_add_function(void** slot, const char* name, const char* dtype, int needs_c_by_columns,
                          int is_told_layout, void (*function)(const struct GemmlabHostCall*));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
