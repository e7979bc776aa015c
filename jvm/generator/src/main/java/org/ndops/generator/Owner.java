package org.ndops.generator;

import javax.lang.model.SourceVersion;

/** The class that has the ops' methods: Ops itself, or one of the user's for custom ops. */
record Owner(String packageName, String name) {
  static final Owner OPS = new Owner("org.ndops", "Ops");

  /** Takes a name such as com.example.MyOps. */
  static Owner parse(String className) {
    int dot = className.lastIndexOf('.');
    if (dot < 0 || !SourceVersion.isName(className)) {
      throw new IllegalArgumentException(
          "the class must be named with its package, such as com.example.MyOps, got " + className);
    }
    Owner owner = new Owner(className.substring(0, dot), className.substring(dot + 1));
    if (owner.packageName.equals(OPS.packageName)) {
      throw new IllegalArgumentException("the package " + OPS.packageName + " is taken");
    }
    return owner;
  }

  /** Code for custom ops sees only what the API makes public. */
  boolean isCustom() {
    return !equals(OPS);
  }

  /** Returns the path of a file in the package. */
  String path(String fileName) {
    return packageName.replace('.', '/') + "/" + fileName;
  }
}
