/**
 * Tensor ops that run in native code. An application also requires {@code org.ndops.natives}, or
 * has that jar on its class path.
 */
module org.ndops {
  requires static transitive java.desktop;

  exports org.ndops;
}
