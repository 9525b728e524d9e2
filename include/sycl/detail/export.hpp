// Marks what libsycl exports.
#pragma once

#define SICKLE_API __attribute__((visibility("default")))
