/* An OpenGL program: offscreen through surfaceless EGL, and in a window through GLX and EGL. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glx.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/mesa/clients/client.h"
#include "tests/mesa/clients/window.h"

/* Draws window_color's picture. */
static void draw(void)
{
    static const char *const source =
        "#version 130\n"
        "void main() {\n"
        "    ivec2 at = ivec2(gl_FragCoord.x, 203.0 - gl_FragCoord.y);\n"
        "    gl_FragColor = vec4(at.x % 256, at.y, at.x / 256 * 255, 255) / 255.0;\n"
        "}\n";
    const GLuint program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &source);

    printf("renderer: %s\n", glGetString(GL_RENDERER));
    glUseProgram(program);
    glViewport(0, 0, WINDOW_WIDTH, WINDOW_HEIGHT);
    glRecti(-1, -1, 1, 1);
    OK(glGetError());
}

static void expect_picture(void)
{
    static uint32_t pixels[WINDOW_HEIGHT][WINDOW_WIDTH];

    glReadPixels(0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, GL_BGRA, GL_UNSIGNED_BYTE, pixels);
    for (uint32_t y = 0; y < WINDOW_HEIGHT; y++)
        for (uint32_t x = 0; x < WINDOW_WIDTH; x++)
            EXPECT_EQUAL(pixels[WINDOW_HEIGHT - 1 - y][x], 0xff000000 | window_color(x, y));
}

static void run_offscreen(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    GLuint framebuffer, color;

    EXPECT(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    EXPECT(eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL)));
    glCreateRenderbuffers(1, &color);
    glNamedRenderbufferStorage(color, GL_RGBA8, WINDOW_WIDTH, WINDOW_HEIGHT);
    glCreateFramebuffers(1, &framebuffer);
    glNamedFramebufferRenderbuffer(framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    draw();
    expect_picture();
}

static void show_through_glx(bool uses_front_buffer)
{
    int attributes[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None};
    Display *display = XOpenDisplay(NULL);

    EXPECT(display);
    XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), attributes);
    EXPECT(visual);
    const Window window = window_open(display, visual->visual, visual->depth);
    EXPECT(glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True)));
    glDrawBuffer(uses_front_buffer ? GL_FRONT : GL_BACK);
    draw();
    if (uses_front_buffer)
        glFinish();
    else
        glXSwapBuffers(display, window);
    window_expect_picture(display, window);
}

static void run_glx(void)
{
    show_through_glx(false);
}

static void run_front_buffer(void)
{
    show_through_glx(true);
}

static int lowest_free_descriptor(void)
{
    const int fd = dup(STDOUT_FILENO);

    close(fd);
    return fd;
}

/* A pbuffer is an X pixmap to Mesa. */
static void run_pbuffers(void)
{
    static const int attributes[] = {
        GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, False, GLX_RED_SIZE, 8, None};
    static const int size[] = {GLX_PBUFFER_WIDTH, WINDOW_WIDTH, GLX_PBUFFER_HEIGHT, WINDOW_HEIGHT,
                               None};
    Display *display = XOpenDisplay(NULL);
    int count, first = 0;

    EXPECT(display);
    GLXFBConfig *configs = glXChooseFBConfig(display, DefaultScreen(display), attributes, &count);
    EXPECT(configs && count);
    GLXContext context = glXCreateNewContext(display, configs[0], GLX_RGBA_TYPE, NULL, True);
    for (int i = 0; i < 6; i++) {
        const GLXPbuffer pbuffer = glXCreatePbuffer(display, configs[0], size);
        EXPECT(glXMakeContextCurrent(display, pbuffer, pbuffer, context));
        draw();
        expect_picture();
        EXPECT(glXMakeContextCurrent(display, None, None, NULL));
        glXDestroyPbuffer(display, pbuffer);
        first = i ? first : lowest_free_descriptor();
    }
    EXPECT(lowest_free_descriptor() < first + 5);
}

static void run_egl(void)
{
    static const EGLint attributes[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_BUFFER_SIZE, 24,
                                        EGL_NONE};
    Display *server = XOpenDisplay(NULL);
    EGLConfig config;
    EGLint count;

    EXPECT(server);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, server, NULL);
    EXPECT(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    EXPECT(eglChooseConfig(display, attributes, &config, 1, &count) && count);
    const Window window = window_open(server, DefaultVisual(server, 0), DefaultDepth(server, 0));
    EGLSurface surface = eglCreateWindowSurface(display, config, window, NULL);
    EXPECT(
        eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, NULL)));
    draw();
    EXPECT(eglSwapBuffers(display, surface));
    window_expect_picture(server, window);
}

int main(int argc, char **argv)
{
    static const struct client_case cases[] = {{"offscreen", run_offscreen},
                                               {"glx", run_glx},
                                               {"front-buffer", run_front_buffer},
                                               {"pbuffers", run_pbuffers},
                                               {"egl", run_egl}};

    (void)argc;
    /* exit might destroy LLVM under a thread of radeonsi's that is still compiling. */
    _exit(client_main(argv, cases, COUNT_OF(cases)));
}
