#pragma once

// MSVC accepts the standard's attribute, but obeys only its own.
#ifdef _MSC_VER
#define HORNBEAM_NO_UNIQUE_ADDRESS [[msvc::no_unique_address]]
#else
#define HORNBEAM_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

#define HORNBEAM_PRAGMA(text) _Pragma(#text)

#ifdef __GNUC__
#define HORNBEAM_UNROLL_BY(turns) HORNBEAM_PRAGMA(GCC unroll turns)
#define HORNBEAM_PREFETCH(...) __builtin_prefetch(__VA_ARGS__)
#else
#define HORNBEAM_UNROLL_BY(turns)
#define HORNBEAM_PREFETCH(...) static_cast<void>(0)
#endif
