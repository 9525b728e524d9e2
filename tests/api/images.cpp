// Images: formats, pitches and samplers.
#include <gmock/gmock.h>

#include <cmath>

#include <sycl/sycl.hpp>

#include "errors.hpp"

namespace {

using sycl::access_mode;
using sycl::addressing_mode;
using sycl::filtering_mode;
using sycl::image_format;
using testing::ElementsAre;
using enum sycl::coordinate_normalization_mode;

class images : public testing::Test {
 protected:
  void SetUp() override {
    if (!queue.get_device().has(sycl::aspect::image)) GTEST_SKIP() << "the device has no images";
  }

  /// The bytes that a kernel's write leaves in a pixel.
  template <typename Channel, typename Color>
  std::array<Channel, 4> stored(image_format format, Color color) {
    std::array<Channel, 4> pixel{};
    {
      sycl::unsampled_image<1> image(pixel.data(), format, 1);
      queue.submit([&](sycl::handler& group) {
        const auto pixels = image.get_access<Color, access_mode::write>(group);
        group.single_task([=] { pixels.write(0, color); });
      });
    }
    return pixel;
  }

  /// The red that a kernel samples from a row whose reds are 10, 20, 30 and 40.
  float sampled(sycl::image_sampler sampler, float x) {
    const float row[4][4] = {{10}, {20}, {30}, {40}};
    sycl::sampled_image<1> image(row, image_format::r32g32b32a32_sfloat, sampler, 4);
    sycl::buffer<float> result(1);
    queue.submit([&](sycl::handler& group) {
      const auto pixels = image.get_access<sycl::float4>(group);
      const sycl::accessor out(result, group);
      group.single_task([=] { out[0] = pixels.read(x)[0]; });
    });
    return result.get_host_access()[0];
  }

  sycl::queue queue;
};

}  // namespace

TEST_F(images, writes_round_and_saturate_to_the_format) {
  const sycl::float4 color{0.25F, -1, 2, NAN};
  EXPECT_THAT(stored<std::uint8_t>(image_format::r8g8b8a8_unorm, color), ElementsAre(64, 0, 255, 0));
  EXPECT_THAT(stored<std::uint8_t>(image_format::b8g8r8a8_unorm, color), ElementsAre(255, 0, 64, 0));
  EXPECT_THAT(stored<std::uint16_t>(image_format::r16g16b16a16_unorm, color), ElementsAre(16384, 0, 65535, 0));
  EXPECT_THAT(stored<std::uint16_t>(image_format::r16b16g16a16_sfloat, sycl::float4{1, -2, 0, 0.5F}),
              ElementsAre(0x3c00, 0xc000, 0, 0x3800));
  EXPECT_THAT(stored<std::int8_t>(image_format::r8g8b8a8_sint, sycl::int4{-200, -5, 5, 200}),
              ElementsAre(-128, -5, 5, 127));
  EXPECT_THAT(stored<std::uint16_t>(image_format::r16g16b16a16_uint, sycl::uint4{0, 7, 65536, ~0U}),
              ElementsAre(0, 7, 65535, 65535));
}

TEST_F(images, a_sampler_addresses_what_lies_outside) {
  EXPECT_EQ(sampled({addressing_mode::none, unnormalized, filtering_mode::nearest}, 2.9F), 30);
  EXPECT_EQ(sampled({addressing_mode::clamp, unnormalized, filtering_mode::nearest}, -0.1F), 0);
  EXPECT_EQ(sampled({addressing_mode::clamp_to_edge, normalized, filtering_mode::nearest}, 1e30F), 40);
  EXPECT_EQ(sampled({addressing_mode::repeat, normalized, filtering_mode::nearest}, -0.6F), 20);
  EXPECT_EQ(sampled({addressing_mode::mirrored_repeat, normalized, filtering_mode::nearest}, 1.1F), 40);
}

TEST_F(images, a_linear_sampler_blends_between_pixel_centres) {
  EXPECT_EQ(sampled({addressing_mode::clamp_to_edge, unnormalized, filtering_mode::linear}, 1.75F), 22.5);
  EXPECT_EQ(sampled({addressing_mode::clamp, unnormalized, filtering_mode::linear}, 4), 20);
  EXPECT_EQ(sampled({addressing_mode::repeat, normalized, filtering_mode::linear}, 0), 25);
  EXPECT_EQ(sampled({addressing_mode::mirrored_repeat, normalized, filtering_mode::linear}, 0), 10);

  const std::uint8_t square[2][2][4] = {{{255}, {0}}, {{0}, {0}}};
  sycl::sampled_image<2> image(square, image_format::r8g8b8a8_unorm,
                               {addressing_mode::none, normalized, filtering_mode::linear}, {2, 2});
  const sycl::host_sampled_image_accessor<const sycl::half4, 2> pixels = image.get_host_access<sycl::half4>();
  EXPECT_EQ(pixels.read(sycl::float2{0.5F, 0.5F})[0], 0.25F);
}

TEST_F(images, pitches_count_bytes_and_x_varies_fastest) {
  std::vector<std::uint32_t> memory(2 * 16);
  {
    sycl::unsampled_image<3> image(image_format::r8g8b8a8_uint, {3, 2, 2}, {20, 64});
    EXPECT_EQ(image.size(), 12U);
    EXPECT_EQ(image.get_pitch(), sycl::range<2>(20, 64));
    image.set_final_data(memory.begin());
    const auto pixels = image.get_host_access<sycl::uint4>();
    pixels.write(sycl::int4{2, 1, 1, 0}, sycl::uint4{1, 2, 3, 4});
    EXPECT_EQ(pixels.read(sycl::int4{2, 1, 1, 0})[3], 4U);
    EXPECT_EQ(pixels.read(sycl::int4{3, 0, 0, 0})[3], 0U);
  }
  EXPECT_EQ(memory[16 + 5 + 2], 0x04030201U);
  EXPECT_THAT(([] { sycl::unsampled_image<2>(image_format::r8g8b8a8_uint, {3, 2}, sycl::range<1>{3}); }),
              fails_with(sycl::errc::invalid));
}
