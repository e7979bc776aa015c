#pragma once

// Marks what libndops exports; every other symbol is hidden.
#define NDOPS_API __attribute__((visibility("default")))
