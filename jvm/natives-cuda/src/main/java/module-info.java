/** The CUDA plug-in of ndops, as a resource. */
module org.ndops.natives.cuda {
  requires org.ndops.natives;
}
