/** The native libraries of ndops, as resources. */
module org.ndops.natives {}
