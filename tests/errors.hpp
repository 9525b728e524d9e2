// Matches a call that throws a sycl::exception.
#pragma once

#include <gmock/gmock.h>

#include <sycl/exception.hpp>

/// The code is `error`, and the message holds `text`.
inline auto fails_with(sycl::errc error, const std::string& text = "") {
  return testing::Throws<sycl::exception>(
      testing::AllOf(testing::Property(&sycl::exception::code, sycl::make_error_code(error)),
                     testing::Property(&sycl::exception::what, testing::HasSubstr(text))));
}
