/* Clears of targets that are large enough for radeonsi to make them in CMASK, DCC and HTILE. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <math.h>
#include <stdio.h>

#include "tests/mesa/clients/client.h"

enum { WIDTH = 640, HEIGHT = 448, LAYERS = 3, PROBES = 3 };

/* The first is in the patch that draw_patch covers. */
static const GLint probes[PROBES][2] = {{2, 2}, {9, 2}, {WIDTH - 1, HEIGHT - 1}};

static GLuint target, results;

static GLuint new_texture(GLenum format, int levels, int layers)
{
    GLuint texture;

    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &texture);
    glTextureStorage3D(texture, levels, format, WIDTH, HEIGHT, layers);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

static void start(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);

    EXPECT(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    EXPECT(eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL)));
    printf("renderer: %s\n", glGetString(GL_RENDERER));
    glCreateFramebuffers(1, &target);
    glCreateFramebuffers(1, &results);
    glNamedFramebufferTextureLayer(results, GL_COLOR_ATTACHMENT0, new_texture(GL_RGBA32F, 1, 1), 0,
                                   0);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
}

/* A window depth of z, over four pixels by four. */
static void draw_patch(float z)
{
    glViewport(0, 0, 4, 4);
    glDepthRange(z, z);
    glRecti(-1, -1, 1, 1);
}

static GLuint fetcher(const char *sampler)
{
    char text[256];

    snprintf(text, sizeof text,
             "#version 130\nuniform %s image; uniform ivec3 at;\n"
             "void main() { gl_FragColor = vec4(texelFetch(image, at, 0)); }",
             sampler);
    return glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &(const char *){text});
}

/* Reads with the texture unit, and compares in 255ths. */
static void expect_texels(GLuint program, GLuint texture, int layer, int channels,
                          const float *patch, const float *rest)
{
    glBindFramebuffer(GL_FRAMEBUFFER, results);
    glUseProgram(program);
    glBindTextureUnit(0, texture);
    for (int n = 0; n < PROBES; n++) {
        float texel[4];
        glUniform3i(glGetUniformLocation(program, "at"), probes[n][0], probes[n][1], layer);
        draw_patch(0);
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, texel);
        for (int c = 0; c < channels; c++)
            EXPECT_EQUAL(lrintf(255 * texel[c]), lrintf(255 * (n ? rest : patch)[c]));
    }
    glUseProgram(0);
    glBindTextureUnit(0, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    OK(glGetError());
}

/* All but the first have a DCC code of their own. */
static void run_colors(void)
{
    static const float colors[][4] = {
        {0.2f, 0.2f, 0.2f, 0.6f}, {0, 0, 0, 1}, {1, 1, 1, 0}, {1, 1, 1, 1}, {0, 0, 0, 0}};
    static const float green[] = {0, 1, 0, 1};
    static const GLenum formats[] = {GL_RGBA8, GL_RGBA16F, GL_RGBA32F};

    start();
    const GLuint program = fetcher("sampler2DArray");
    glColor4fv(green);
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        const GLuint texture = new_texture(formats[f], 1, LAYERS);
        for (size_t c = 0; c < COUNT_OF(colors); c++) {
            glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
            glClearBufferfv(GL_COLOR, 0, colors[c]);
            glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0, 1);
            draw_patch(0);
            for (int layer = 0; layer < LAYERS; layer++)
                expect_texels(program, texture, layer, 4, layer == 1 ? green : colors[c],
                              colors[c]);
        }
    }
}

static void clear_depth_and_stencil(GLuint texture, float depth, int stencil)
{
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, texture, 0);
    if (depth >= 0)
        glClearBufferfv(GL_DEPTH, 0, &depth);
    if (stencil >= 0)
        glClearBufferiv(GL_STENCIL, 0, &stencil);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, texture, 0, 1);
}

/* The patch passes both tests only if they see the clear values. A negative one is not cleared. */
static void check_depths(GLenum format, int levels, GLuint depths, GLuint stencils)
{
    static const struct {
        float depth;
        int stencil;
    } clears[] = {{0.8f, 7}, {1, 0}, {0.6f, -1}, {-1, 9}, {1, 0}};
    const GLuint texture = new_texture(format, levels, LAYERS);
    float depth = 0, patch_depth = 0, stencil = 0, patch_stencil = 0;

    for (size_t c = 0; c < COUNT_OF(clears); c++) {
        clear_depth_and_stencil(texture, clears[c].depth, clears[c].stencil);
        if (clears[c].depth >= 0)
            depth = patch_depth = clears[c].depth;
        if (clears[c].stencil >= 0)
            stencil = patch_stencil = (float)clears[c].stencil;
        glStencilFunc(GL_EQUAL, (int)patch_stencil++, 0xff);
        draw_patch(patch_depth -= 0.2f);
        for (int layer = 0; layer < LAYERS; layer++) {
            glTextureParameteri(texture, GL_DEPTH_STENCIL_TEXTURE_MODE, GL_DEPTH_COMPONENT);
            expect_texels(depths, texture, layer, 1, layer == 1 ? &patch_depth : &depth, &depth);
            glTextureParameteri(texture, GL_DEPTH_STENCIL_TEXTURE_MODE, GL_STENCIL_INDEX);
            expect_texels(stencils, texture, layer, 1, layer == 1 ? &patch_stencil : &stencil,
                          &stencil);
        }
    }
}

static void run_depths(void)
{
    start();
    const GLuint depths = fetcher("sampler2DArray"), stencils = fetcher("usampler2DArray");
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    check_depths(GL_DEPTH24_STENCIL8, 1, depths, stencils);
    check_depths(GL_DEPTH32F_STENCIL8, 1, depths, stencils);
    check_depths(GL_DEPTH24_STENCIL8, 4, depths, stencils);
}

static GLuint sample_fetcher(void)
{
    static const char *const text = "#version 150\nuniform sampler2DMS image; uniform ivec3 at;\n"
                                    "out vec4 color;\n"
                                    "void main() { color = texelFetch(image, at.xy, at.z); }";

    return glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &text);
}

static GLuint attach_samples(GLenum attachment, GLenum format, int samples)
{
    GLuint texture;

    glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &texture);
    glTextureStorage2DMultisample(texture, samples, format, WIDTH, HEIGHT, GL_TRUE);
    glFramebufferTexture(GL_FRAMEBUFFER, attachment, texture, 0);
    return texture;
}

/* The patch ends in the middle of the first probe, and so covers half of its samples. */
static void check_samples(int samples, const float *clear, GLuint fetch_sample, GLuint fetch)
{
    static const float green[] = {0, 0.8f, 0, 0.2f}, near = 0.2f, far = 1;
    const GLuint colors = attach_samples(GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
    const GLuint depths = attach_samples(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, samples);
    const GLuint resolved = new_texture(GL_RGBA8, 1, 1);
    float mean[4], place[2];
    GLuint other;

    glClearBufferfv(GL_COLOR, 0, clear);
    glClearBufferfv(GL_DEPTH, 0, &far);
    glViewport(0, 0, 4, 4);
    glDepthRange(near, near);
    glColor4fv(green);
    glRectf(-1, -1, 0.25f, 1);
    glCreateFramebuffers(1, &other);
    glNamedFramebufferTextureLayer(other, GL_COLOR_ATTACHMENT0, resolved, 0, 0);
    glBlitNamedFramebuffer(target, other, 0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT,
                           GL_COLOR_BUFFER_BIT, GL_NEAREST);
    for (int c = 0; c < 4; c++)
        mean[c] = (green[c] + clear[c]) / 2;
    expect_texels(fetch, resolved, 0, 4, mean, clear);
    for (int n = 0; n < samples; n++) {
        glGetMultisamplefv(GL_SAMPLE_POSITION, n, place);
        expect_texels(fetch_sample, colors, n, 4, place[0] < 0.5f ? green : clear, clear);
        expect_texels(fetch_sample, depths, n, 1, place[0] < 0.5f ? &near : &far, &far);
    }
    glDeleteTextures(3, (GLuint[]){colors, depths, resolved});
}

static void run_samples(void)
{
    start();
    const GLuint fetch_sample = sample_fetcher(), fetch = fetcher("sampler2DArray");
    glEnable(GL_DEPTH_TEST);
    for (int samples = 2; samples <= 8; samples *= 2) {
        check_samples(samples, (float[]){0.4f, 0.4f, 0.8f, 0.6f}, fetch_sample, fetch);
        check_samples(samples, (float[]){0, 0, 0, 1}, fetch_sample, fetch);
    }
}

/* radeonsi clears DCC of four and eight samples with a shader that computes each key's address. */
static void run_sample_layers(void)
{
    static const char *const text =
        "#version 150\nuniform sampler2DMSArray image; uniform ivec3 at;\nout vec4 color;\n"
        "void main() { color = texelFetch(image, at, 1); }";
    static const float colors[][4] = {{0, 0, 0, 1}, {0.2f, 0.2f, 0.2f, 0.6f}, {1, 1, 1, 1}};
    static const GLenum formats[] = {GL_RGBA8, GL_RGBA16F};

    start();
    const GLuint program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &text);
    for (size_t n = 0; n < 3 * COUNT_OF(formats); n++) {
        GLuint texture;
        glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE_ARRAY, 1, &texture);
        glTextureStorage3DMultisample(texture, 2 << n % 3, formats[n / 3], WIDTH, HEIGHT, LAYERS,
                                      GL_TRUE);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
        for (size_t c = 0; c < COUNT_OF(colors); c++) {
            glClearBufferfv(GL_COLOR, 0, colors[c]);
            for (int layer = 0; layer < LAYERS; layer++)
                expect_texels(program, texture, layer, 4, colors[c], colors[c]);
        }
        glDeleteTextures(1, &texture);
    }
}

int main(int argc, char **argv)
{
    static const struct client_case cases[] = {{"colors", run_colors},
                                               {"depths", run_depths},
                                               {"samples", run_samples},
                                               {"sample_layers", run_sample_layers}};

    (void)argc;
    const int status = client_main(argv, cases, COUNT_OF(cases));

    /* Or else exit may destroy LLVM under a thread of radeonsi's that is still compiling. */
    EGLDisplay display = eglGetCurrentDisplay();
    eglMakeCurrent(display, NULL, NULL, NULL);
    eglTerminate(display);
    return status;
}
