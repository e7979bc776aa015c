import org.ndops.DType
import org.ndops.Model
import org.ndops.Scope
import org.ndops.Tensor
import org.ndops.kotlin.*
import java.io.File
import kotlin.math.hypot
import kotlin.math.roundToLong
import kotlin.system.exitProcess

/** The photo is scaled to fit a square of this side, and padded to multiples of [STRIDE]. */
private const val SIDE = 960L
private const val STRIDE = 32L

/** A pixel is text above the first probability, and a region if its mean is above the second. */
private const val PIXEL_THRESHOLD = 0.3
private const val REGION_THRESHOLD = 0.6

/** Smaller regions of the model's map are noise. */
private const val MIN_AREA = 16L

/** DB models mark a shrunken core of each line. This grows it back. */
private const val UNCLIP = 1.6

/** [corners] are x and y in the photo, clockwise from the top left. */
private class Line(val corners: List<Float>, val score: Float) {
    fun distanceTo(corner: Int): Long {
        val length = hypot(corners[2 * corner] - corners[0], corners[2 * corner + 1] - corners[1])
        return length.roundToLong().coerceAtLeast(1)
    }
}

/** Finds the lines of text in a photo with a DB-style model: `FindText MODEL PHOTO OUT_FOLDER`. */
fun main(args: Array<String>) {
    if (args.size != 3) {
        System.err.println("usage: FindText MODEL PHOTO OUT_FOLDER")
        exitProcess(2)
    }
    scope {
        val photo = decodeImage(tensor(DType.UINT8, File(args[1]).readBytes()))
        val lines = loadModel(File(args[0]).toPath()).use { findLines(it, photo) }

        val folder = File(args[2]).apply { mkdirs() }
        val quads = tensor(lines.flatMap { it.corners }.toFloatArray(), lines.size.toLong(), 4, 2)
        val outlined = drawPolygons(photo, quads)
        folder.resolve("text.png").writeBytes(encodeImage(outlined).toByteArray())
        val entries = lines.mapIndexed { index, line ->
            val quad = tensor(line.corners.toFloatArray(), 4, 2)
            val crop = cropQuads(photo, quad, longArrayOf(line.distanceTo(3), line.distanceTo(1)))
            val name = "line-$index.png"
            folder.resolve(name).writeBytes(encodeImage(crop).toByteArray())
            """  {"crop": "$name", "score": ${line.score}, "corners": ${line.corners.chunked(2)}}"""
        }
        folder.resolve("text.json").writeText(entries.joinToString(",\n", "[\n", "\n]\n"))
    }
}

private fun Scope.findLines(model: Model, photo: Tensor): List<Line> {
    val size = longArrayOf(SIDE, SIDE)
    val (fitted, transform) = letterbox(photo, size, stride = STRIDE, centered = false)
    val half = doubleArrayOf(0.5)
    val pixels = normalizeImage(fitted, mean = half, std = half, reverseChannels = true)
    val probabilities = reshape(model(pixels), fitted.dim(0), fitted.dim(1))

    val text = probabilities gt PIXEL_THRESHOLD
    val mask = filterComponents(text, minArea = MIN_AREA, connectivity = 8)
    val labels = connectedComponents(mask, connectivity = 8)
    val corners = unletterboxPoints(minAreaRects(labels, unclip = UNCLIP).corners(), transform)
    val scores = componentMeans(labels, probabilities).toFloatArray()
    return corners.toFloatArray().asList().chunked(8).zip(scores.asList(), ::Line)
        .filter { it.score > REGION_THRESHOLD }
}
