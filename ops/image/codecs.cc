#include "core/slots/codecs.h"

#include <limits>

#include "core/limits.h"
#include "ndops/op.h"

namespace ndops {

enum class JpegChroma : uint8_t { by_quality, full, half };

template <>
struct Choices<JpegChroma> {
  static constexpr std::string_view kName = "JpegChroma";
  static constexpr std::array kValues{"by_quality", "full", "half"};
};

namespace {

constexpr DTypeSet kSampleDTypes{DType::uint8, DType::uint16};
constexpr std::string_view kBytesDoc = "[size]: the content of a PNG or JPEG file.";

void require_file(const TensorSpec& bytes) {
  REQUIRE_TRUE(bytes.rank() == 1, "bytes must be a file's content, of rank 1, got shape {}",
               bytes.shape);
}

/// The one picture in `image` as [height, width, channels].
Shape picture_shape(const TensorSpec& image) {
  REQUIRE_TRUE(image.rank() >= 2 && image.rank() <= 4,
               "image must be [height, width], [height, width, channels] or [1, height, width, "
               "channels], got shape {}",
               image.shape);
  REQUIRE_TRUE(image.rank() < 4 || image.dim(0) == 1,
               "a file holds one picture, but got a batch of {}", image.dim(0));
  if (image.rank() == 2) return {image.dim(0), image.dim(1), 1};
  return {image.dim(-3), image.dim(-2), image.dim(-1)};
}

}  // namespace

DECLARE_OP(image_info)
    .family("image")
    .doc("Reads the size of a PNG or JPEG picture without decoding it.")
    .input("bytes", kBytesDoc, Layout::encoded)
    .output("shape",
            "[3]: height, width and channels, upright: the shape that decode_image gives when "
            "channels is 0.")
    .output("bit_depth", "A scalar: 16 if the samples need uint16, else 8.")
    .helper(helpers::image_info);

DECLARE_TYPES(image_info) {
  types.allow("bytes", {DType::uint8});
  types.allow("shape", {DType::int64});
  types.allow("bit_depth", {DType::int64});
}

DECLARE_SHAPE_FN(image_info) {
  require_file(op.input("bytes"));
  op.set_output("shape", DType::int64, {3});
  op.set_output("bit_depth", DType::int64, {});
}

OP_IMPL(image_info) {
  const helpers::ImageInfo info = helpers::image_info(op.launch(), op.contiguous_input("bytes"));
  op.set_output("shape", Tensor::of<int64_t>({info.height, info.width, info.channels}));
  op.set_output("bit_depth", Tensor::scalar<int64_t>(8 * size_of(info.dtype)));
}

DECLARE_OP(decode_image)
    .family("image")
    .doc(
        "Decodes a PNG or JPEG picture, turned upright by its EXIF orientation.\n\n"
        "Palettes and CMYK become RGB, and colour becomes grey as in rgb_to_grayscale. Alpha is "
        "dropped without blending, or added as opaque. Colour profiles and gamma are not applied. "
        "A "
        "truncated or corrupt file is refused.")
    .input("bytes", kBytesDoc, Layout::encoded)
    .attr("channels", 3,
          "1 for grey, 2 for grey and alpha, 3 for RGB, 4 for RGBA, or 0 for what the file holds.")
    .one_of({0, 1, 2, 3, 4})
    .attr("dtype", DType::uint8, "Samples are scaled to its range: white is 255 or 65535.")
    .one_of({DType::uint8, DType::uint16})
    .attr("max_pixels", 0,
          "A picture with more pixels is refused before memory is allocated for it. The process's "
          "limit on pixels holds too; 0 means that alone.")
    .attr("stored_gray", false,
          "True takes the grey of a colour JPEG straight from the file, as OpenCV does. That is "
          "faster, and differs where colours are saturated.")
    .output("image", "[height, width, channels].", Layout::hwc)
    .helper(helpers::image_info)
    .helper(helpers::decode_image);

DECLARE_TYPES(decode_image) {
  types.allow("bytes", {DType::uint8});
  types.allow("image", kSampleDTypes);
}

DECLARE_SHAPE_FN(decode_image) {
  require_file(op.input("bytes"));
  const int64_t max_pixels = op.attr<int64_t>("max_pixels");
  REQUIRE_TRUE(max_pixels >= 0, "max_pixels must not be negative, got {}", max_pixels);
  const int64_t channels = op.attr<int64_t>("channels");
  op.set_output("image", op.attr<DType>("dtype"),
                {kUnknownSize, kUnknownSize, channels == 0 ? kUnknownSize : channels});
}

OP_IMPL(decode_image) {
  const Tensor bytes = op.contiguous_input("bytes");
  const helpers::ImageInfo info = helpers::image_info(op.launch(), bytes);
  const int64_t max_pixels = op.attr<int64_t>("max_pixels");
  const int64_t pixels = checked_multiply(info.height, info.width);
  if (max_pixels > 0 && pixels > max_pixels) {
    fail(ErrorCode::limit_exceeded, "the picture is {} wide and {} high, above max_pixels of {}",
         info.width, info.height, max_pixels);
  }
  require_within(Limit::pixels, pixels,
                 fmt::format("the pixel count of {} by {}", info.width, info.height));
  const int64_t channels = op.attr<int64_t>("channels");
  const Shape shape{info.height, info.width, channels == 0 ? info.channels : channels};
  helpers::decode_image(op.launch(), bytes, op.attr<bool>("stored_gray"),
                        op.allocate_output("image", shape));
}

DECLARE_OP(encode_image)
    .family("image")
    .doc(
        "Encodes a picture as the content of a PNG or JPEG file.\n\n"
        "PNG is lossless. JPEG holds neither alpha nor uint16, and refuses them.")
    .input("image",
           "[height, width], [height, width, channels] or [1, height, width, channels]. 1 to 4 "
           "channels are grey, grey and alpha, RGB and RGBA.",
           Layout::hwc)
    .attr("format", ImageFormat::png, "The file's format.")
    .attr("quality", 95, "For JPEG, from 1 to 100.")
    .attr("chroma", JpegChroma::by_quality,
          "The resolution of a JPEG's colour. by_quality is full from quality 90 and else half. "
          "half, which OpenCV and Pillow write, is quicker and smaller but smears thin lines.")
    .output("bytes", kBytesDoc, Layout::encoded)
    .helper(helpers::encode_image);

DECLARE_TYPES(encode_image) {
  types.allow("image", kSampleDTypes);
  types.allow("bytes", {DType::uint8});
}

DECLARE_SHAPE_FN(encode_image) {
  const TensorSpec& image = op.input("image");
  const Shape shape = picture_shape(image);
  const int64_t channels = shape[2];
  REQUIRE_TRUE(channels >= 1 && channels <= 4,
               "a picture has 1 to 4 channels on its last axis, got shape {}", image.shape);
  const int64_t quality = op.attr<int64_t>("quality");
  REQUIRE_TRUE(quality >= 1 && quality <= 100, "quality must be from 1 to 100, got {}", quality);

  const bool is_jpeg = op.attr<ImageFormat>("format") == ImageFormat::jpeg;
  const int64_t longest_side = is_jpeg ? 65500 : std::numeric_limits<int32_t>::max();
  REQUIRE_TRUE(std::min(shape[0], shape[1]) >= 1 && std::max(shape[0], shape[1]) <= longest_side,
               "the height and width of a {} must be from 1 to {}, got shape {}",
               is_jpeg ? "JPEG" : "PNG", longest_side, image.shape);
  if (is_jpeg) {
    REQUIRE_TRUE(image.dtype == DType::uint8, "JPEG holds only uint8, got {}; use PNG",
                 image.dtype);
    REQUIRE_TRUE(channels == 1 || channels == 3,
                 "JPEG holds no alpha, got {} channels; use PNG, or drop the last channel",
                 channels);
  }
  op.set_output("bytes", DType::uint8, {kUnknownSize});
}

OP_IMPL(encode_image) {
  // From this quality up, halved colour would be the larger loss.
  constexpr int kFullColorQuality = 90;
  const auto quality = static_cast<int>(op.attr<int64_t>("quality"));
  const auto chroma = op.attr<JpegChroma>("chroma");
  const bool halves =
      chroma == JpegChroma::by_quality ? quality < kFullColorQuality : chroma == JpegChroma::half;
  const Tensor image = op.contiguous_input("image");
  op.set_output("bytes",
                helpers::encode_image(op.launch(), image.reshape(picture_shape(image.spec())),
                                      op.attr<ImageFormat>("format"), {quality, halves}));
}

}  // namespace ndops
