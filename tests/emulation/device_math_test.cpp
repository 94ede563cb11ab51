// The device functions of the cpu backend give what a GPU's do.
#include <gmock/gmock.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <random>

namespace gemmlab {
namespace {

// The directed results are neighbours on both sides of the exact one, unless they equal it.
template <class T>
void expect_bracket(long double exact, T down, T up, T inward, T nearest) {
  EXPECT_LE(down, exact);
  EXPECT_GE(up, exact);
  EXPECT_EQ(down == up, down == exact);
  EXPECT_EQ(inward, exact < 0 ? up : down);
  EXPECT_EQ(std::fabs(nearest - exact), std::min(exact - down, up - exact));
}

TEST(DeviceMath, EachDirectionOfRoundingGoesItsWay) {
  std::mt19937 random(1);  // NOLINT(cert-*)
  for (int i = 0; i < 500; ++i) {
    const float x = std::uniform_real_distribution<float>(-100, 100)(random);
    const float y = std::uniform_real_distribution<float>(-100, 100)(random);
    expect_bracket(1.0L * x * y, __fmul_rd(x, y), __fmul_ru(x, y), __fmul_rz(x, y),
                   __fmul_rn(x, y));
    expect_bracket(x, __float2int_rd(x), __float2int_ru(x), __float2int_rz(x), __float2int_rn(x));
    expect_bracket<float>(x, __float2half_rd(x), __float2half_ru(x), __float2half_rz(x),
                          __float2half_rn(x));
    expect_bracket<float>(x, __float2bfloat16_rd(x), __float2bfloat16_ru(x), __float2bfloat16_rz(x),
                          __float2bfloat16_rn(x));
  }
  EXPECT_EQ(__float2int_rn(1e20F), INT32_MAX);
  EXPECT_EQ(__float2uint_rz(NAN), 0);
  EXPECT_EQ(__half2float(__float2half_rz(1e9F)), 65504);
}

TEST(DeviceMath, RealFunctionsAgreeWithTheirInverses) {
  for (int step = -9; step < 10; ++step) {
    const double x = step / 10.0;
    EXPECT_NEAR(std::erf(erfinv(x)), x, 1e-15);
    EXPECT_NEAR(normcdfinv(normcdf(x)), x, 1e-14);
    EXPECT_NEAR(sinpi(7 * x), std::sin(7 * x * M_PI), 1e-14);
    EXPECT_NEAR(cospi(7 * x), std::cos(7 * x * M_PI), 1e-14);
    EXPECT_NEAR(__logf(__expf(static_cast<float>(x))), x, 1e-6);
  }
  EXPECT_EQ(rsqrtf(4), 0.5);
  EXPECT_EQ(__half2float(hexp2(__float2half(3))), 8);
  EXPECT_FALSE(__hne(__float2half(NAN), __float2half(1)));
  EXPECT_TRUE(__hneu(__float2half(NAN), __float2half(1)));
}

TEST(DeviceMath, IntegerFunctionsWorkLaneByLane) {
  EXPECT_EQ(__dp4a(0x01FF0280, 0x02030401, 5), 5 + 2 - 3 + 8 - 128);
  EXPECT_EQ(__dp4a(0x01FF0280U, 0x02030401U, 5U), 5 + 2 + 765 + 8 + 128);
  EXPECT_EQ(__byte_perm(0x33221100, 0x77665544, 0x4703), 0x44770033);
  EXPECT_EQ(__vsubss4(0x80017F00, 0x0102FF00), 0x80FF7F00);
  EXPECT_EQ(__vcmpgtu2(0xFFFF0001, 0x00010002), 0xFFFF0000);
  EXPECT_EQ(__vsads4(0x80000003, 0x7F000001), 255 + 2);
  EXPECT_EQ(__funnelshift_l(0x80000000, 1, 33), 3);
  EXPECT_EQ(__brev(3), 0xC0000000);
  EXPECT_EQ(__mul24(0x7F000002, -3), -6);
}

}  // namespace
}  // namespace gemmlab
