#pragma once

// libjpeg's headers need FILE and size_t first, and jerror.h the settings in jpeglib.h.
#include <cstdio>

#include <jpeglib.h>

#include <jerror.h>

#include <array>

#include "helpers/codecs/error_trap.h"

namespace ndops::codecs {

/// Takes the place of libjpeg's error handler, which prints and exits.
struct ErrorHandler : jpeg_error_mgr {
  ErrorHandler() : jpeg_error_mgr() {
    jpeg_std_error(this);
    error_exit = on_error;
    emit_message = on_message;
  }

  static ErrorHandler& of(j_common_ptr state) { return *static_cast<ErrorHandler*>(state->err); }

  [[noreturn]] static void on_error(j_common_ptr state) {
    ErrorHandler& self = of(state);
    if (self.reached_end) self.trap.spring(ErrorCode::invalid_argument, "the JPEG is truncated");
    std::array<char, JMSG_LENGTH_MAX> detail{};
    self.format_message(state, detail.data());
    switch (self.msg_code) {
      case JERR_OUT_OF_MEMORY:
      case JERR_NO_BACKING_STORE:
        self.trap.spring(ErrorCode::out_of_memory, "there is not enough memory for the JPEG");
      case JERR_BAD_PRECISION:
      case JERR_SOF_UNSUPPORTED:
      case JERR_IMAGE_TOO_BIG:
      case JERR_FRACT_SAMPLE_NOTIMPL:
        self.trap.spring(ErrorCode::unsupported, "this kind of JPEG is not supported",
                         detail.data());
      default:
        self.trap.spring(ErrorCode::invalid_argument, "the JPEG is corrupt", detail.data());
    }
  }

  /// After most warnings libjpeg carries on with made-up pixels, so they count as errors.
  static void on_message(j_common_ptr state, int level) {
    if (level >= 0) return;  // A trace.
    ErrorHandler& self = of(state);
    switch (self.msg_code) {
      // Cameras and editors cause these, and every pixel is there.
      case JWRN_EXTRANEOUS_DATA:
      case JWRN_NOT_SEQUENTIAL:
      case JWRN_JFIF_MAJOR:
      case JWRN_ADOBE_XFORM:
        return;
      case JWRN_JPEG_EOF:
        self.reached_end = true;
        if (self.end_marker_is_optional) return;
        break;
      default:
        break;
    }
    on_error(state);
  }

  ErrorTrap trap;
  bool reached_end = false;
  bool end_marker_is_optional = false;
};

/// A jpeg_compress_struct or jpeg_decompress_struct, which may be destroyed before it is created.
template <class State>
struct Session : State {
  Session() : State() { this->err = &errors; }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

  ErrorHandler errors;
};

}  // namespace ndops::codecs
