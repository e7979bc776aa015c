package org.ndops;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;

/** A new folder to unpack libraries into. Only its owner can enter it, so none can swap a file. */
final class PrivateFolder implements AutoCloseable {
  /** Names where the folder is made, in place of java.io.tmpdir. */
  static final String PARENT_PROPERTY = "ndops.native.tmpdir";

  private static final String PREFIX = "ndops-natives-";
  /** A folder lives for a fraction of a second. Process ids say nothing across containers. */
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

  private final Path path;

  private PrivateFolder(Path path) {
    this.path = path;
  }

  static Path parent() {
    return Path.of(System.getProperty(PARENT_PROPERTY, System.getProperty("java.io.tmpdir")))
        .toAbsolutePath();
  }

  /** Also removes what this user's processes left there when they were killed while loading. */
  static PrivateFolder create() throws IOException {
    PrivateFolder folder = new PrivateFolder(Files.createTempDirectory(parent(), PREFIX));
    folder.removeAbandonedSiblings();
    return folder;
  }

  Path write(String name, InputStream bytes) throws IOException {
    Path file = Files.createFile(path.resolve(name),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    try (OutputStream target = Files.newOutputStream(file)) {
      bytes.transferTo(target);
    }
    return file;
  }

  @Override
  public void close() {
    remove(path);
  }

  private void removeAbandonedSiblings() {
    try (DirectoryStream<Path> siblings = Files.newDirectoryStream(parent(), PREFIX + "[0-9]*")) {
      UserPrincipal owner = Files.getOwner(path);
      // By the file system's clock, which need not be ours.
      Instant limit = Files.getLastModifiedTime(path).toInstant().minus(ABANDONED_AFTER);
      for (Path sibling : siblings) {
        if (isAbandoned(sibling, owner, limit)) {
          remove(sibling);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      // The parent may allow writing but not listing.
    }
  }

  private static boolean isAbandoned(Path folder, UserPrincipal owner, Instant limit) {
    try {
      var facts = Files.readAttributes(folder, PosixFileAttributes.class, NOFOLLOW_LINKS);
      return facts.isDirectory() && facts.owner().equals(owner)
          && facts.lastModifiedTime().toInstant().isBefore(limit);
    } catch (IOException e) {
      return false;
    }
  }

  private static void remove(Path folder) {
    try (DirectoryStream<Path> libraries = Files.newDirectoryStream(folder, "libndops*.so")) {
      for (Path library : libraries) {
        Files.deleteIfExists(library);
      }
      Files.delete(folder);
    } catch (IOException | DirectoryIteratorException e) {
      // No reason to stop loading: a later process tries again.
    }
  }
}
