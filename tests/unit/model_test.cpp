// The tables that the rest follows from, and what stored results depend on.
#include <gmock/gmock.h>

#include "results/formats.hpp"
#include "support/fingerprint.hpp"
#include "support/tags.hpp"

namespace gemmlab {
namespace {

TEST(ElementTypes, AnUnknownNameIsNoType) {
  EXPECT_EQ(ElementType::named("single"), ElementType::of<float>());
  EXPECT_EQ(ElementType::named("f128"), std::nullopt);
  EXPECT_EQ(ElementType::named(""), std::nullopt);
  EXPECT_EQ(ElementType::of<unsigned>().visit([](auto value) { return sizeof value; }), 4);
}

TEST(SettingsTable, TheReleasedColumnsKeepTheirPlaces) {
  EXPECT_THAT(
      render_csv({}),
      testing::StartsWith(
          "schema,variant,problem,dtype,m,n,k,params,alpha,beta,pad,inputs,cache,seed,backend,"
          "device,emulated,status,reason,median_ms,spread,gflops,vs_vendor,vs_vendor_interval,"
          "samples_ms,error_rms,error_max_units,check_s,reported,resources,clock_mhz,power_w,"
          "throttling,time,host,slurm_job,gemmlab,arch,toolchain,runtime,driver,libraries,source,"
          "code_hash,batch,threads,bits,signed,stack_size,nc,na,nb,sorted,padded,offset,gbs,"
          "device_copy_gbs,copy_in_ms,copy_in_gbs,errors,checksum,cycles_core,cycles_total,"
          "cycle_counter,modelled,fpu_use,layout"));
}

TEST(ContentHash, IsTheOneThatStoredRecordsHold) {
  EXPECT_EQ(fingerprint(""), "0eda065b652ec4cf62b821756295c58d");  // FNV's offset basis, folded
  EXPECT_NE(content_hash("a", {"b", "c"}), content_hash("a", {"bc"}));
}

TEST(Tags, AreReadAsPeopleTypeThem) {
  const std::vector<Tag> tags = read_tags(
      "gemmlab::Gemm<double> g = {};\n/* gemmlab: block = 8, tile =16 */ x\n"
      "  //gemmlab:backends=hip, cpu\tstray\r\n");
  Strings found;
  for (const Tag& tag : tags) found.push_back(tag.name + "|" + tag.value);
  EXPECT_THAT(found, testing::ElementsAre("block|8", "tile|16", "backends|hip,cpu", "stray|"));
}

}  // namespace
}  // namespace gemmlab
