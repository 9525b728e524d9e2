// Kernel attributes and SYCL_EXTERNAL.
#pragma once

#ifndef __SYCL_SINGLE_SOURCE__
#define SYCL_EXTERNAL
#else
#define SYCL_EXTERNAL __attribute__((annotate("SYCL_EXTERNAL")))

// Clang drops the arguments of attributes that it does not know. So, within [[ ]] alone, sycl++ has `sycl` expand as
// SICKLE_ATTRIBUTE_NAMESPACE, and the NAME after it as SICKLE_ATTRIBUTE_NAME. SICKLE_ANNOTATE is then `annotate` on
// a declaration and `annotate_type` after a parameter list.
#define SICKLE_ATTRIBUTE_NAMESPACE clang
#define SICKLE_ANNOTATE_DECLARATION annotate
#define SICKLE_ANNOTATE_TYPE annotate_type

#define SICKLE_ATTRIBUTE_reqd_work_group_size(...) SICKLE_ANNOTATE("sycl::reqd_work_group_size", __VA_ARGS__)
#define SICKLE_ATTRIBUTE_reqd_sub_group_size(...) SICKLE_ANNOTATE("sycl::reqd_sub_group_size", __VA_ARGS__)
#define SICKLE_ATTRIBUTE_device_has(...) SICKLE_ANNOTATE("sycl::device_has" __VA_OPT__(, ) __VA_ARGS__)
#define SICKLE_ATTRIBUTE_work_group_size_hint(...) SICKLE_ANNOTATE("sycl::work_group_size_hint", __VA_ARGS__)
#define SICKLE_ATTRIBUTE_vec_type_hint(...) SICKLE_ANNOTATE("sycl::vec_type_hint", sizeof(__VA_ARGS__))

#endif
