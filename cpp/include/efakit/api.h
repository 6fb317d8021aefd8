/* Marks what the shared library exports. A program that calls it needs no setting. */
#pragma once

#if !defined(EFAKIT_EXPORTS)
#define EFAKIT_API
#elif defined(_WIN32)
#define EFAKIT_API __declspec(dllexport)
#else
#define EFAKIT_API __attribute__((visibility("default")))
#endif

/* Outside Windows, an exception is caught by the address of its type's information, which must be shared. */
#if defined(_WIN32)
#define EFAKIT_EXCEPTION
#else
#define EFAKIT_EXCEPTION __attribute__((visibility("default")))
#endif
