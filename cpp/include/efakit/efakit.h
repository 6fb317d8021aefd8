/* The C interface of efakit, in C99. docs/embedding.md lists the names of the options and the results.
 *
 * A function that can fail returns EFAKIT_OK or an error's code, and hands its result back through its last
 * argument, which is null after a failure. Free each handle once, in any order. Any number of threads may use
 * a handle at once, apart from options that are being set. Options may be null, for the defaults. Text is
 * UTF-8.
 */
#pragma once

/* NOLINTBEGIN(modernize-*) */
#include <stdint.h>

#include "efakit/api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* From EFAKIT_ERROR_OPTION on they are the kinds of refusal, which efakit/findings.hpp describes. */
enum {
  EFAKIT_OK = 0,
  EFAKIT_ERROR_ARGUMENT = 1, /* A null pointer, or an impossible size. */
  EFAKIT_ERROR_INTERNAL = 2,
  EFAKIT_ERROR_OPTION = 3,
  EFAKIT_ERROR_INPUT = 4,
  EFAKIT_ERROR_MISSING_VALUES = 5,
  EFAKIT_ERROR_CONSTANT = 6,
  EFAKIT_ERROR_TOO_FEW_ROWS = 7,
  EFAKIT_ERROR_TOO_FEW_VARIABLES = 8,
  EFAKIT_ERROR_SINGULAR = 9,
  EFAKIT_ERROR_INDEFINITE = 10,
  EFAKIT_ERROR_SCALE = 11,
  EFAKIT_ERROR_TOO_MANY_FACTORS = 12,
  EFAKIT_ERROR_NO_FACTORS = 13,
  EFAKIT_ERROR_NEEDS_N_OBS = 14,
  EFAKIT_ERROR_NEEDS_ROWS = 15,
  EFAKIT_ERROR_UNDEFINED = 16,
  EFAKIT_ERROR_MISMATCH = 17,
  EFAKIT_ERROR_MEMORY = 18,
  EFAKIT_ERROR_DAMAGED = 19
};

/* The cause of the calling thread's last failure, until its next one. Columns count from 0. */
EFAKIT_API const char* efakit_error_message(void);

enum { EFAKIT_DOUBLE = 0, EFAKIT_FLOAT = 1 };

/* The caller's matrix. Element (i, j) is values[i * row_stride + j * col_stride], so the strides are cols and
 * 1 in row-major order, and 1 and rows in column-major order. NaN is a missing value. */
typedef struct efakit_data {
  const void* values;
  int64_t rows;
  int64_t cols;
  int64_t row_stride;
  int64_t col_stride;
  int64_t type; /* EFAKIT_DOUBLE or EFAKIT_FLOAT */
} efakit_data;

typedef struct efakit_options efakit_options;
typedef struct efakit_sample efakit_sample;
typedef struct efakit_fit efakit_fit;
typedef struct efakit_scorer efakit_scorer;
typedef struct efakit_result efakit_result;

/* One set of options serves every call, and each call reads those that bear on it. Values are copied. A flag
 * is 0 or 1, and a list of numbers is a matrix with one row or one column. */
EFAKIT_API int efakit_options_new(efakit_options** options);
EFAKIT_API int efakit_set_number(efakit_options* options, const char* name, double value);
EFAKIT_API int efakit_set_numbers(efakit_options* options, const char* name, const efakit_data* values);
EFAKIT_API int efakit_set_text(efakit_options* options, const char* name, const char* value);
EFAKIT_API int efakit_set_texts(efakit_options* options, const char* name, const char* const* values,
                                int64_t count);
/* The labels that a variable's values 1, 2, ... stand for. */
EFAKIT_API int efakit_set_categories(efakit_options* options, int64_t variable, const char* const* labels,
                                     int64_t count);
EFAKIT_API void efakit_options_free(efakit_options* options);

/* Observations in rows. They are copied. With the option "copy" at 0 they are viewed instead, and must stay
 * as they are until the sample and its fits and scorers are freed. */
EFAKIT_API int efakit_sample_from_data(const efakit_data* rows, const efakit_options* options,
                                       efakit_sample** sample);
/* A correlation or covariance matrix. Tests need the option "n_obs". */
EFAKIT_API int efakit_sample_from_matrix(const efakit_data* matrix, const efakit_options* options,
                                         efakit_sample** sample);
EFAKIT_API int efakit_sample_result(const efakit_sample* sample, const char* name,
                                    const efakit_options* options, efakit_result** result);
EFAKIT_API void efakit_sample_free(efakit_sample* sample);

/* Extracts and rotates. A solver that stops early is no error: read "converged" and "findings". */
EFAKIT_API int efakit_fit_new(const efakit_sample* sample, const efakit_options* options, efakit_fit** fit);
/* The same extraction under the options' rotation. */
EFAKIT_API int efakit_fit_rotate(const efakit_fit* fit, const efakit_options* options, efakit_fit** rotated);
/* Such as "loadings", "rmsea" or "findings", or any result of its sample. */
EFAKIT_API int efakit_fit_result(const efakit_fit* fit, const char* name, const efakit_options* options,
                                 efakit_result** result);
/* The normal log-density of each row. */
EFAKIT_API int efakit_fit_log_likelihood(const efakit_fit* fit, const efakit_data* rows,
                                         const efakit_options* options, efakit_result** result);
/* The stored fit is the result's one text. It is JSON, unless the option "encoding" is "msgpack". */
EFAKIT_API int efakit_fit_save(const efakit_fit* fit, const efakit_options* options, efakit_result** stored);
EFAKIT_API int efakit_fit_load(const char* stored, int64_t length, const efakit_options* options,
                               efakit_fit** fit);
EFAKIT_API void efakit_fit_free(efakit_fit* fit);

/* Make it once, for the option "score_method". */
EFAKIT_API int efakit_scorer_new(const efakit_fit* fit, const efakit_options* options,
                                 efakit_scorer** scorer);
/* Writes each row's scores in turn, on the calling thread. `length` is the number of rows times that of
 * factors. Complete rows allocate nothing. */
EFAKIT_API int efakit_score(const efakit_scorer* scorer, const efakit_data* rows, double* scores,
                            int64_t length);
EFAKIT_API void efakit_scorer_free(efakit_scorer* scorer);

/* A result is a table of numbers or of texts, which live until it is freed. A null result has no rows. */
EFAKIT_API int64_t efakit_result_rows(const efakit_result* result);
EFAKIT_API int64_t efakit_result_cols(const efakit_result* result);
/* Column by column, with NaN for what is undefined. Null if the result holds no numbers. */
EFAKIT_API const double* efakit_result_numbers(const efakit_result* result);
/* It ends in a zero byte, which `length` (if not null) does not count. Null if there is no text in that
 * place. */
EFAKIT_API const char* efakit_result_text(const efakit_result* result, int64_t row, int64_t col,
                                          int64_t* length);
EFAKIT_API void efakit_result_free(efakit_result* result);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */
