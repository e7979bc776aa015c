package org.ndops.kotlin

import org.ndops.BufferedImages
import org.ndops.DType
import org.ndops.Scope
import org.ndops.Tensor
import java.awt.image.BufferedImage

// The only file here that needs the module java.desktop.

/** Copies the pixels into the enclosing scope. See [BufferedImages.toTensor]. */
context(scope: Scope)
fun BufferedImage.toTensor(channels: Int = 3, dtype: DType = DType.UINT8): Tensor =
    BufferedImages.toTensor(scope, this, channels, dtype)

/** Copies the pixels into a new image. See [BufferedImages.toImage]. */
fun Tensor.toBufferedImage(): BufferedImage = BufferedImages.toImage(this)
