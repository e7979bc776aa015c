package org.ndops;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.List;

/** Joins native methods to their code, also where shading has renamed this package. */
final class NativeLinker {
  /** Every class that has native methods. */
  static final List<Class<?>> OWNERS =
      List.of(Native.class, NativeGraphs.class, NativeLinker.class);

  /** Tells JNI_OnLoad this class's name. As a literal it is also one lock for all class loaders. */
  private static final String NAME_PROPERTY = "ndops.native.linker";

  private NativeLinker() {}

  /** Called by the native code to throw. */
  static void fail(int status, byte[] message) {
    Native.fail(status, message);
  }

  /** Loads the JNI library for this class loader. */
  static void link(Path library) {
    synchronized (NAME_PROPERTY) {
      System.setProperty(NAME_PROPERTY, NativeLinker.class.getName().replace('.', '/'));
      try {
        System.load(library.toString());
      } finally {
        System.clearProperty(NAME_PROPERTY);
      }
    }
    // The JVM finds the functions itself under the original names. Shading leaves this text alone.
    if (!NativeLinker.class.getPackageName().replace('.', '_').equals("org_ndops")) {
      OWNERS.forEach(NativeLinker::bindAll);
    }
  }

  /** A method that an older library lacks stays unbound, so that its version can still be asked. */
  private static void bindAll(Class<?> owner) {
    for (Method method : owner.getDeclaredMethods()) {
      if (Modifier.isNative(method.getModifiers())) {
        String signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
            .toMethodDescriptorString();
        String symbol = "Java_org_ndops_" + owner.getSimpleName() + "_" + method.getName();
        bind(owner, Utf8.encode(method.getName()), Utf8.encode(signature), Utf8.encode(symbol));
      }
    }
  }

  private static native void bind(Class<?> owner, byte[] name, byte[] signature, byte[] symbol);

  /** Loads a shared library for the life of the process, whatever becomes of this class loader. */
  static native void openLibrary(byte[] path);

  /** The same for a library of custom ops. */
  static native void loadPlugin(byte[] path);
}
